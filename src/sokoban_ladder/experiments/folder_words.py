"""This module puts a folder's results in words, the same for the terminal and for the pages."""

from collections.abc import Iterable
from hashlib import sha256

from sokoban_ladder.common.text import counted, in_flags
from sokoban_ladder.experiments import origin_words
from sokoban_ladder.experiments.snapshot import Snapshot, numbers_in_words
from sokoban_ladder.models.token_limits import remedy_for
from sokoban_ladder.policies.interfaces import NEEDS_EXPLICIT_RESUME
from sokoban_ladder.policies.model.league_limits import fallback_note
from sokoban_ladder.tasks.display import Line
from sokoban_ladder.tasks.lead import Lead
from sokoban_ladder.tasks.sample_id import SEED_GROUP, SampleId

_MOST_LISTED = 300  # characters of a list of seeds


class FolderWords:
    """A `FolderWords` writes the text that describes one folder of a player's results.

    The text covers the scores, the settings, and any samples that are missing.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._summary = snapshot.summary
        self._task = snapshot.task

    def lines(self, is_detail: bool | None = None) -> list[Line]:
        """Return the rows of the table that shows this folder's metrics to a user.

        If `is_detail` is false, only the main metrics are included, and if it is true, only the
        detailed ones. By default both are, followed by rows on the player's replies and their cost.
        """
        if is_detail is None:
            main = self.lines(is_detail=False)
            details = self.lines(is_detail=True)
            return [*main, *details, *self._summary.reply_lines()]
        metrics = (metric for metric in self._task.metrics if metric.is_detail == is_detail)
        return [line for metric in metrics for line in metric.lines(self._summary)]

    @property
    def lead(self) -> Lead:
        """Return what the folder's page opens with: the main figure, and what to set it against."""
        return self._task.ranking.lead(self._summary)

    @property
    def headline(self) -> str:
        """Return a few sentences that sum up the folder's results, or "" if no metric has one."""
        sentences = (metric.headline(self._summary) for metric in self._task.metrics)
        return " ".join(filter(None, sentences))

    @property
    def caveat(self) -> str:
        """Return a warning if the score may not reflect the player's ability alone, or else "".

        For example, a fallback player may have played some of the turns in its place.
        """
        summary = self._summary
        if summary.fallback and (turns := summary.fallback_turns).count:
            caveats = [
                f"{summary.fallback} played {turns.count:,.0f} of the {turns.of:,} turns in place"
                " of the player, and the score includes those moves"
            ]
        else:
            caveats = [self._task.ranking.caveat(summary)]
        caveats.append(origin_words.change_of_model(summary.origin))
        if summary.thought_anyway:
            caveats.append("the server thought anyway, although it was asked for effort none")
        return "; and ".join(filter(None, caveats))

    @property
    def notes(self) -> list[str]:
        """Return the cautions on this folder's results, and then any advice."""
        return self.cautions + self.advice

    @property
    def advice(self) -> list[str]:
        """Return sentences on how the player might do better."""
        return [note for metric in self._task.metrics if (note := metric.note(self._summary))]

    @property
    def cautions(self) -> list[str]:
        """Return notes that help a reader to interpret this folder's results.

        For example, a note may say that some boards were left out.
        """
        summary = self._summary
        notes = [fallback_note(int(summary.fallback_turns.count), summary.league, summary.fallback)]
        notes += self.boards_left_out
        if change := origin_words.change_of_model(summary.origin):
            notes.append(f"Within this folder, {change}.")
        notes.append(origin_words.change_of_version(summary.origin))
        return [note for note in notes if note]

    @property
    def citation(self) -> str:
        """Return a line with what a paper must say of these results, or "" if there are none."""
        if not self._snapshot.results:
            return ""
        settings = self._snapshot.settings
        origin = self._summary.origin
        player = settings.model.name if settings.model else settings.script or settings.policy
        if reported := origin_words.models_in_words(origin):
            player += f", reported by the server as {reported}"
        for name, text in (("prompt", settings.prompt), ("system prompt", settings.system)):
            if text:  # a line to cite is public, so it only tells prompts apart
                player += f", {name} sha256:{sha256(text.encode()).hexdigest()[:8]}"
        parts = [
            origin_words.versions_in_words(origin),
            self.conditions,
            self.basis,
            player,
            origin_words.days_in_words(origin),
        ]
        return f"{'; '.join(parts)}."

    @property
    def boards_left_out(self) -> list[str]:
        """Return sentences that tell the user which Sokoban boards are missing from the scores.

        These are boards from the user's own file that could not be played, or that a metric does
        not count.
        """
        collection = self._summary.collection
        sentences = [collection.sentence] if collection and collection.left_out else []
        sentences += [metric.left_out(self._snapshot.results) for metric in self._task.metrics]
        return [sentence for sentence in sentences if sentence]

    @property
    def basis(self) -> str:
        """Return a phrase that counts the folder's samples, such as "64 puzzles, 0 errors"."""
        results = self._snapshot.results
        summary = self._summary
        played = self._task.count_in_words(len(results.clusters))
        if len(results) > len(results.clusters):
            played = f"{len(results):,} answers to {played}"
        text = f"{played}, {counted(summary.errors, 'error')}"
        return f"{text}, {summary.unfinished:,} unfinished" if summary.unfinished else text

    @property
    def conditions(self) -> str:
        """Return a one-line description of the task and of each setting that is not the default."""
        settings = self._snapshot.settings
        model = settings.model
        parts = [settings.description]
        if model and model.effort:
            parts.append(f"effort {model.effort}")
        if self._summary.thought_anyway:
            parts.append("though the server thought anyway")
        if settings.hide:
            parts.append(f"{' and '.join(settings.hide)} hidden")
        if model and model.temperature is not None:
            parts.append(f"temperature {model.temperature:g}")
        if settings.drawing:
            parts.append(f"the board drawn by {settings.drawing.label}")
        elif settings.forms.board != "game":
            parts.append(f"the board as {settings.board}")
        if settings.reply == "moves":
            parts.append("replies as moves")
        if settings.attempts > 1:
            parts.append(f"{settings.attempts} attempts")
        if settings.fallback:
            parts.append(f"{settings.fallback} plays turns with no usable reply")
        if self._summary.league:
            parts.append("league limits")
        return ", ".join(parts)

    @property
    def gaps(self) -> list[str]:
        """Return sentences on the samples missing from the results, and on how to complete them."""
        snapshot = self._snapshot
        if self._summary.fitted_by and snapshot.unscored:
            left_out = counted(len(snapshot.unscored), self._task.unit)
            gaps = [f"{left_out} with no score left out. This folder cannot be extended."]
        else:
            gaps = [gap for gap in (self.stop, self._unfinished, self._errors) if gap]
            if gaps and self._summary.player_kind in NEEDS_EXPLICIT_RESUME:
                with_command = 0 if self.stop else -1
                gaps[with_command] += " It needs --resume, which says that the agent is the same."
            if self.remedy:
                gaps.append(self.remedy)
        if snapshot.damaged:
            records = counted(len(snapshot.damaged), "damaged record")
            gaps.append(f"{records} left out. {snapshot.damaged[0]}")
        return gaps

    @property
    def remedy(self) -> str:
        """Return sentences on how to get the answers that a server's limit cut off, or ""."""
        if not self._needed:
            return ""
        return (
            "A limit of the server's cut an answer off, and the same command would pay for that"
            f" again. Run it with {self._needed}. No whole answer is asked for twice."
        )

    @property
    def _needed(self) -> str:
        """Return what a run needs to get past the server's limits that caused errors, or ""."""
        remedies = {remedy_for(error) for error in self._snapshot.errors.values()}
        return in_flags(" and ".join(sorted(remedies - {""})))

    @property
    def stop(self) -> str:
        """Return what stopped the folder's last run and how to go on, or "" if nothing is known to.

        Earlier releases did not store what stopped a run.
        """
        snapshot = self._snapshot
        if self._summary.stale:
            return (
                "Stale: this was written when a command began, which is still running or was"
                " killed. Run that command again to bring it up to date."
            )
        stop = snapshot.folder.asked.stop
        if not (stop and snapshot.unscored):
            return ""
        command = _command_for(snapshot.unscored, otherwise="the same command again")
        return in_flags(stop.in_words(command))

    @property
    def _unfinished(self) -> str:
        """Return a note on how many puzzles or episodes are unfinished, and how to finish them.

        The note is empty if all are finished.
        """
        count = self._summary.unfinished
        kind = self._summary.player_kind
        if not count:
            return ""
        if kind == "outside":
            return (
                f"The file has no line for {counted(count, 'exported puzzle')} among those that it"
                f" answers, so they count as missing. To finish it, {self.way_to_finish}."
            )
        left_out = f"{counted(count, f'unfinished {self._task.unit}')} left out."
        if not self._snapshot.results:
            left_out = f"There is no result yet: {counted(count, self._task.unit)} unfinished."
        elif kind != "mcp":  # an MCP agent answers one sample at a time, in order
            left_out += " Quick ones finish first, so the figures may be biased."
        if self.stop:
            return left_out
        return (
            f"{left_out} To go on, run {_command_for(self._snapshot.unscored)}. If a limit stopped"
            " it, raise that first: it counts all that the folder has used."
        )

    @property
    def _errors(self) -> str:
        """Return a note on how many episodes or puzzles ended in an error, or "" if none did.

        The note also says how to play them again.
        """
        if not self._summary.errors:
            return ""
        errors = counted(self._summary.errors, "error")
        left_out = f"{errors} left out, and the intervals are wider for it."
        if self.stop or all(map(remedy_for, self._snapshot.errors.values())):
            return left_out
        if self._summary.player_kind == "outside":
            return f"{left_out} To finish it, {self.way_to_finish}."
        return f"{left_out} Run {_command_for(self._snapshot.errors)} to play them again."

    @property
    def way_to_finish(self) -> str:
        """Return advice on how to get this folder's missing answers, as the end of a sentence.

        An example is "run that folder's eval command again with --seeds 3..5".
        """
        kind = self._summary.player_kind
        if kind == "outside":
            return "send those requests again, put their answers in the file, and grade it anew"
        way = f"run {_command_for(self._snapshot.unscored)}"
        if self._needed:
            way += f", with {self._needed}"
        return f"{way}, with --resume" if kind in NEEDS_EXPLICIT_RESUME else way


def _command_for(
    ids: Iterable[SampleId], otherwise: str = "the command that asked for them"
) -> str:
    """Return a phrase that tells a user how to rerun the puzzles or episodes in `ids`.

    An example is "that folder's eval command again with --seeds 3..5". The phrase is
    `otherwise` if they have no seeds, or too many to list.
    """
    seeds = numbers_in_words(sample_id for sample_id in ids if sample_id.group == SEED_GROUP)
    if 0 < len(seeds) <= _MOST_LISTED:
        return f"that folder's eval command again with --seeds {seeds}"
    return otherwise
