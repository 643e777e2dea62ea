"""Where a run stands, as one fold over its events. The terminal, MCP and the dashboard all read this."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from plan_council.core.events import Event
from plan_council.core.results.base import Remark, Usage


@dataclass
class Cell:
    """One seat in one stage."""

    state: Literal["working", "answered", "failed"]
    started: float
    ended: float | None = None
    lookups: int = 0
    detail: str = ""
    lines: list[str] = field(default_factory=list)


@dataclass
class Progress:
    session: str = ""
    seats: list[str] = field(default_factory=list)
    stages: dict[str, dict[str, Cell]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0
    """Time spent running, without the pauses before resumes."""
    finished: bool = False
    _latest: float = 0
    _unpriced: bool = False

    @classmethod
    def of(cls, events: Iterable[Event]) -> "Progress":
        progress = cls()
        for event in events:
            progress.apply(event)
        return progress

    def apply(self, event: Event) -> None:
        if event.kind in ("opened", "resumed"):
            self.finished = False
        elif not self.finished:
            self.seconds += event.at - self._latest
        self._latest = event.at
        if event.kind == "opened":
            self.session = event.data["session"]
            self.seats = [seat["name"] for seat in event.data["request"]["roster"]["seats"]]
        elif event.kind == "warned":
            self.warnings.append(event.key)
        elif event.kind == "finished":
            self.finished = True
        elif event.kind == "called":
            self._count(event)
        elif event.stage:
            self._update_cell(event)

    def remarks(self) -> list[Remark]:
        """Stage by stage, in roster order."""
        order = {seat: place for place, seat in enumerate(self.seats)}
        return [
            Remark(stage=stage, speaker=seat, lines=cells[seat].lines)
            for stage, cells in self.stages.items()
            for seat in sorted(cells, key=lambda seat: order.get(seat, len(order)))
            if cells[seat].state == "answered"
        ]

    def _update_cell(self, event: Event) -> None:
        cells = self.stages.setdefault(event.stage, {})
        if event.kind == "asked" or event.seat not in cells:
            cells[event.seat] = Cell("working", event.at)
        cell = cells[event.seat]
        if event.kind == "recorded":
            cell.lookups += len(event.data["value"])
        elif event.kind == "answered":
            cell.state, cell.ended, cell.lines = "answered", event.at, event.data["lines"]
        elif event.kind == "failed":
            cell.state, cell.ended, cell.detail = "failed", event.at, event.data["cause"]

    def _count(self, event: Event) -> None:
        usage, completion = self.usage, event.data["completion"]
        usage.calls += 1
        usage.input_tokens += completion["input_tokens"] or 0
        usage.cached_tokens += completion["cached_tokens"]
        usage.output_tokens += completion["output_tokens"] or 0
        if event.data["subscription"]:
            usage.subscription_calls += 1
        else:
            self._unpriced |= completion["cost_usd"] is None
            usage.cost_usd = None if self._unpriced else round((usage.cost_usd or 0) + completion["cost_usd"], 8)
