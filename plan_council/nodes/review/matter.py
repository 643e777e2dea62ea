"""What a review is about. A plan and an open question run the same graph, and differ only in this."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from plan_council.core.replies.base import Prompt, Reply
from plan_council.core.results.base import Attendance, Record
from plan_council.core.results.review import MemberApproval
from plan_council.run.run import Run


class Matter(ABC):
    def __init__(self, run: Run) -> None:
        self.run = run
        self.turn = 0
        self.drafts = 0
        self.approvals: list[MemberApproval] = []
        self.attendance: list[Attendance] = run.attendance()
        """As of the last opening or debate call. A seat that fails later has still been heard."""

    @property
    def heard(self) -> list[str]:
        return [member.name for member in self.attendance if member.status == "heard"]

    @property
    def objections(self) -> list[str]:
        return [each.objection for each in self.approvals if each.approved is False]

    @abstractmethod
    def opening(self, seat: str) -> Prompt[Reply]: ...

    @abstractmethod
    def take_openings(self, replies: Mapping[str, Any]) -> None: ...

    @abstractmethod
    def debate(self, seat: str) -> Prompt[Reply] | None:
        """None if nothing awaits this seat."""

    @abstractmethod
    def take_turn(self, replies: Mapping[str, Any]) -> bool:
        """Says whether the turn changed anything."""

    @abstractmethod
    def draft(self) -> Prompt[Reply] | None:
        """None if there is nothing to sum up."""

    @abstractmethod
    def take_draft(self, reply: Any) -> None: ...

    @abstractmethod
    def approval(self, seat: str) -> Prompt[Reply] | None:
        """None if the draft needs no approval."""

    @abstractmethod
    def conclusions(self) -> dict[str, Any]:
        """The fields of the ReviewResult that are particular to this matter."""

    def saved(self) -> Record | None:
        return None
