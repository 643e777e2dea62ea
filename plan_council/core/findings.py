"""A finding as the ledger holds it."""

from typing import Literal

from plan_council.core.replies.review import Severity
from plan_council.core.results.base import Citation, Record

SEVERITIES: tuple[Severity, ...] = ("blocker", "major", "minor")


class Stance(Record):
    """What another seat says of a finding."""

    agrees: bool
    severity: Severity | None = None
    reason: str = ""
    evidence: list[Citation] = []
    seen: bool = False
    """The author has had a turn to reply."""
    about_fix: bool = False
    """It contests the author's word on whether a revision fixed the finding."""


class Step(Record):
    seat: str
    action: Literal["disputed", "kept", "amended", "withdrew"]
    reason: str = ""


class Dismissal(Record):
    reason: str
    by: Literal["person", "agent"]


class Finding(Record):
    id: str
    origin: str
    """Its name across reviews, in which its id may differ."""
    author: str
    severity: Severity
    title: str
    line: int | None
    quote: str
    quote_verified: bool
    consequence: str
    fix: str
    evidence: list[Citation]
    stances: dict[str, Stance] = {}
    duplicates: list[str] = []
    history: list[Step] = []
    withdrawn: bool = False
    dismissal: Dismissal | None = None
    raised_in: int = 1
    """The pass that raised it."""
    fixed_in: int | None = None
    fixed_by: str = ""
    """The words of the revised plan that showed the fix."""
    still_open_because: str = ""
    """Its author's word on the latest revision."""
    belated: bool = False
    """Raised in a pass where only a blocker could still count."""
    debatable: bool = True
    """False once it is carried into a later pass, until its author amends it."""

    @property
    def verified(self) -> bool:
        return self.quote_verified or any(each.verified for each in self.evidence)

    @property
    def dismissed(self) -> bool:
        return self.dismissal is not None and (self.dismissal.by == "person" or self.severity != "blocker")

    @property
    def late(self) -> bool:
        return self.belated and self.severity != "blocker"

    @property
    def supporters(self) -> list[str]:
        return [seat for seat, stance in self.stances.items() if stance.agrees]

    @property
    def disputes(self) -> dict[str, Stance]:
        return {seat: stance for seat, stance in self.stances.items() if not stance.agrees}
