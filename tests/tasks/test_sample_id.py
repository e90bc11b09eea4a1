"""A sample's id, and its spelling in a folder."""

import pytest

from sokoban_ladder.tasks.sample_id import SampleId


@pytest.mark.parametrize(
    ("name", "sample_id", "words"),
    [
        ("puzzle-7", SampleId("puzzle", 7), "puzzle 7"),
        ("puzzle-7.2", SampleId("puzzle", 7, epoch=2), "puzzle 7, sample 2"),
        ("seed-200003", SampleId("seed", 200_003), "seed 200003"),
        ("final_test-200003", SampleId("final_test", 3, replacement=2), "final test 200003"),
        ("level-0123456789012345", SampleId("level", "0123456789012345"), "level 0123456789012345"),
    ],
)
def test_a_name_is_read_as_it_is_written(name, sample_id, words):
    assert (SampleId.parse(name), str(sample_id), sample_id.words) == (sample_id, name, words)


@pytest.mark.parametrize(
    "name", ["", "puzzle", "puzzle-07", "puzzle-7.1", "puzzle-7.0", "seed-1 copy", "../seed-1"]
)
def test_any_other_name_is_refused(name):
    with pytest.raises(ValueError, match="names no sample"):
        SampleId.parse(name)
