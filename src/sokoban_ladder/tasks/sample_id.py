"""This module holds a sample's id, and is the only code that knows how a folder spells it."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

SEED_GROUP = "seed"
LEVEL_GROUP = "level"
_FOLDER_NAME = re.compile(
    rf"(?:{LEVEL_GROUP}-(?P<digest>[0-9a-f]{{16}})|(?P<group>[a-z_]+)-(?P<index>0|[1-9][0-9]*))"
    r"(?:\.(?P<epoch>[1-9][0-9]{0,5}))?"
)
# A tuning replaces a puzzle that its provider always rejects with one this much further on.
_REPLACEMENT_STEP = 100_000
_GROUPS_WITH_REPLACEMENTS = ("training", "choosing", "final_test")


@dataclass(frozen=True)
class SampleId:
    """A `SampleId` identifies one run of one puzzle or episode.

    A puzzle may be run several times, and `epoch` numbers those runs from 1. `str()` gives a name
    such as "puzzle-7.2", for the second run of puzzle 7. That name is used for the run's directory,
    and as the `key` in its stored files.
    """

    group: str  # such as "puzzle", "seed" or "read"
    number: int | str  # for a level of a user's file, a digest of its board
    epoch: int = 1
    replacement: int = 0  # how many puzzles were rejected before this one took their place

    @classmethod
    @lru_cache(maxsize=4096)  # a name is parsed several times, and again in each folder of a study
    def parse(cls, folder_name: str) -> Self:
        """Return the id for a directory name such as "puzzle-7.2".

        Raise ValueError if the name is not that of a sample.
        """
        if not (parts := _FOLDER_NAME.fullmatch(folder_name)):
            raise ValueError(f"{folder_name!r} names no sample")
        epoch = int(parts["epoch"] or 1)
        if parts["digest"]:
            sample_id = cls(LEVEL_GROUP, parts["digest"], epoch)
        elif parts["group"] in _GROUPS_WITH_REPLACEMENTS:
            replacement, number = divmod(int(parts["index"]), _REPLACEMENT_STEP)
            sample_id = cls(parts["group"], number, epoch, replacement)
        else:
            sample_id = cls(parts["group"], int(parts["index"]), epoch)
        if str(sample_id) != folder_name:  # the first epoch is never written
            raise ValueError(f"{folder_name!r} names no sample")
        return sample_id

    def __str__(self) -> str:
        name = f"{self.group}-{self.number if self.index is None else self.index}"
        return name if self.epoch == 1 else f"{name}.{self.epoch}"

    @property
    def index(self) -> int | None:
        """Return the number in the id's text, such as 7 for "puzzle-7.2".

        Return None for a level from a user's file, which is named by a hash of its board.
        """
        if isinstance(self.number, str):
            return None
        return self.number + self.replacement * _REPLACEMENT_STEP

    @property
    def words(self) -> str:
        """Return the id in words, such as "puzzle 7, sample 2" for the second run of puzzle 7."""
        name = str(self.first).replace("-", " ").replace("_", " ")
        return name if self.epoch == 1 else f"{name}, sample {self.epoch}"

    @property
    def first(self) -> Self:
        """Return this id without its repeat number, such as "puzzle-7" for "puzzle-7.2".

        A puzzle or episode may be run several times, and the returned id names its first run.
        """
        return self.in_epoch(1)

    def in_epoch(self, epoch: int) -> Self:
        """Return the id of another run of the same puzzle or episode, such as "puzzle-7.2".

        A puzzle may be run several times, and `epoch` is the number of the run, counted from 1.
        """
        return replace(self, epoch=epoch)

    def replaced(self) -> Self:
        """Return the id of a substitute puzzle, for when a model's API always rejects this one."""
        return replace(self, replacement=self.replacement + 1)
