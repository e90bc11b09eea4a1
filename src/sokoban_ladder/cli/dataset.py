"""This module is the `dataset` command, which writes examples for training."""

from sokoban_ladder.cli import flags
from sokoban_ladder.options import DatasetOptions


def dataset(options: DatasetOptions, strategy: flags.StrategyFlags) -> None:
    """Write requests and optimal replies for training."""
    from sokoban_ladder.cli.process import complain
    from sokoban_ladder.cli.terminal import Terminal
    from sokoban_ladder.common.text import counted
    from sokoban_ladder.dataset.writing import write_dataset
    from sokoban_ladder.policies.model.prompt import read_strategy

    prompt = read_strategy(strategy.prompt, strategy.prompt_file)
    try:
        examples, left_out = write_dataset(options, prompt)
    except KeyboardInterrupt:
        complain(f"interrupted; {options.out} was not written")
        raise
    Terminal().say(
        f"Wrote {counted(examples, 'example')} to {options.out};"
        f" {counted(left_out, 'level')} left out."
    )
