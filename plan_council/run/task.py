"""What a node asks of a seat."""

from dataclasses import dataclass, field
from typing import Generic

from plan_council.core.replies.base import Prompt, R
from plan_council.core.seats import Seat
from plan_council.evidence.brief import Brief


@dataclass(frozen=True)
class Enclosure:
    name: str
    characters: int
    text: str | None
    """None when it is too big for a prompt, and is searched by look-ups."""


@dataclass(frozen=True)
class Material:
    """What the council was given. It opens every prompt that has it, byte for byte, so that providers' caches hit."""

    prompt: str
    plan: str | None = None
    brief: Brief | None = None
    enclosures: list[Enclosure] = field(default_factory=list)
    knowledge: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Task(Generic[R]):
    seat: Seat
    stage: str
    """Such as "debate/2". A seat is asked once in a stage."""
    prompt: Prompt[R]
    material: Material | None = None
    lookups: int = 0
    """The batches of look-ups allowed."""
    quotable: dict[str, str] = field(default_factory=dict)
    """Further texts that quotes may come from, by the path that cites them."""
    timeout: float | None = None
    once: bool = False
    """A costly call: it is never repeated, not even to repair its reply."""

    @property
    def key(self) -> str:
        return f"{self.stage}/{self.seat.slug}"


@dataclass(frozen=True)
class Failure:
    cause: str
    empty: bool = False
    """The model finished, and said nothing."""
