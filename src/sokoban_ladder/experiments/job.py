"""This module holds `Job`, the checked options of one command that runs a task."""

from dataclasses import dataclass
from typing import Any, Generic

from sokoban_ladder.models.budget import Spending
from sokoban_ladder.runs.opening import Destination
from sokoban_ladder.tasks.summary import Figures
from sokoban_ladder.tasks.task import Choice, SampleSet, Task


@dataclass(frozen=True, kw_only=True)
class Job(Generic[Choice, Figures]):
    """A `Job` holds the options of one run of a task: its samples, output folder and budget."""

    task: Task[Choice, Any, Figures]
    choice: Choice  # the task's own options, which pick its samples
    epochs: int  # how many times each sample is asked
    destination: Destination
    spending: Spending
    concurrency: int | None  # None leaves it to the player
    ray: str | None  # the address of a cluster, for a scripted policy

    def sample_set(self, script: str | None = None) -> SampleSet[Any]:
        """Return the samples that this job will run, each repeated `self.epochs` times.

        If the player is the scripted policy named `script`, any that it cannot play are left out.
        """
        choice = self.choice
        if script and self.task.for_script:
            choice = self.task.for_script(choice, script)
        return self.task.samples(choice).in_epochs(self.epochs)
