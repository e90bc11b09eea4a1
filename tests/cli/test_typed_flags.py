"""A flag that is typed counts as given, even at its default value."""

import pytest

from tests.support.processes import sokoban


@pytest.mark.parametrize(
    ("flags", "refusal"),
    [
        ("horizon --from answers --out h --puzzles 64", "does not go with --puzzles"),
        ("exam --export set --samples 1 --resume", "does not go with --resume"),
        ("exam --from answers --out h --samples 1", "does not go with --samples"),
        ("horizon --levels own --out h --seed 0", "drop --seed and --puzzles"),
    ],
)
def test_a_flag_that_does_not_apply_is_refused_at_its_default_too(flags, refusal):
    assert refusal in sokoban(*flags.split(), status=2).err
