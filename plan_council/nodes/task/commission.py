"""A task's state: the panel, whom it chose, and what came of that."""

from plan_council.core.lookups import Lookup
from plan_council.core.results.task import ExecutorVote
from plan_council.core.seats import Seat
from plan_council.nodes.rounds.panel import Panel
from plan_council.rules.acceptance import Dossier, Draft, Ending
from plan_council.run.run import Run
from plan_council.run.task import Failure

READING_CHARACTERS = 80_000


class Commission(Panel):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.votes: list[ExecutorVote] = []
        self.executor: Seat | None = None
        self.reviewers: list[Seat] = []
        """Fixed at the election: one that fails later still counts, as not approving."""
        self.dossier = Dossier()

    def readings(self) -> tuple[list[tuple[Lookup, str]], int]:
        """What members looked up in rounds 1 and 2, for an executor that has one call, and how many did not fit."""
        recorded = (event for event in self.run.journal.events if event.kind == "recorded")
        events = sorted((event for event in recorded if event.stage.startswith("round")), key=lambda event: event.key)
        read = {text: Lookup(**lookup) for event in events for lookup, text in event.data["value"]}
        shown, room = [], READING_CHARACTERS
        for text, lookup in read.items():
            if len(text) <= room:
                shown.append((lookup, text))
                room -= len(text)
        return shown, len(read) - len(shown)

    def failed_draft(self, number: int, failure: Failure) -> Draft:
        """An empty reply is a poor draft, not an error. The text of a cut-off one was paid for, so it is kept."""
        if failure.empty:
            return Draft(number, "")
        calls = (
            event.data["completion"]
            for event in reversed(self.run.journal.events)
            if event.kind == "called" and event.stage == f"draft/{number}"
        )
        return Draft(number, next((call["text"] for call in calls if call["cut_off"]), ""), failure.cause)

    def ending(self) -> Ending:
        if ending := self.dossier.drafts and self.dossier.ending(self.run.options.max_reviews):
            if ending[0] == "APPROVED" and self.run.request.trial:
                return "DEGRADED", "The approval of a trial model does not count."
            return ending
        if self.run.halted:
            return "ABORT", "The run ended before any work was done."
        return "ABORT", "The council chose no executor."
