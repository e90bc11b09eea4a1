"""A tuning's progress is shown as a share of its budget."""

from sokoban_ladder.common import progress


def test_a_percentage_comes_before_its_label(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    with progress.progress("of the budget spent", 100, percent=True) as show:
        show(21, "step 3")
    assert capsys.readouterr().err.startswith("21% of the budget spent, step 3, about ")
