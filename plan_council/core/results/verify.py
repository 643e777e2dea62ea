"""The result of comparing finished work with its plan."""

from typing import Literal

from plan_council.core.results.base import Citation, Record, Result

ItemStatus = Literal["skipped", "unconfirmed", "done_otherwise", "done"]
"""Worst first. Unconfirmed is work that no true quote from the diff bears out."""


class Item(Record):
    id: str
    """S1, S2, … for the plan's steps; a finding keeps its own."""
    title: str
    line: int | None
    quote: str
    status: ItemStatus = "unconfirmed"
    note: str = ""
    evidence: list[Citation] = []
    disputed: bool = False


class VerifyResult(Result):
    review: str
    commit: str
    changed_files: list[str]
    items: list[Item]
    unplanned: list[str]

    @property
    def outcome(self) -> str:
        if any(item.status in ("skipped", "unconfirmed") for item in self.items) and not self.trial:
            return "incomplete"
        everyone = all(member.status == "heard" for member in self.members)
        return "complete" if self.items and everyone and not self.trial else "inconclusive"

    @property
    def failed(self) -> bool:
        return self.unfinished or (self.outcome == "inconclusive" and not self.trial)
