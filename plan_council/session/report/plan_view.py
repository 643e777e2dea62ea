"""A plan as it is shown beside its report: its own lines, with each finding pinned to one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

from plan_council.core.events import Event
from plan_council.core.request import Request
from plan_council.core.results.base import Result
from plan_council.core.results.review import ReportedFinding, ReviewResult
from plan_council.core.text import lines_of
from plan_council.rules.revision import PlanChange

_KINDS = {"heading_open": "heading", "fence": "code", "code_block": "code", "table_open": "code"}
_BLOCKS = MarkdownIt().enable("table").disable("inline")


@dataclass(frozen=True)
class PlanView:
    name: str
    text: str
    findings: dict[str, ReportedFinding]
    """By id: those that the report lists, in its order."""
    pins: dict[int, list[ReportedFinding]]
    change: PlanChange | None
    """Since the review that this one follows."""

    @classmethod
    def of(cls, request: Request, result: Result, events: Sequence[Event]) -> "PlanView | None":
        if request.plan is None:
            return None
        reported = result.findings if isinstance(result, ReviewResult) else []
        findings = {each.id: each for each in reported if each.duplicate_of is None and each.why_not != "fixed"}
        pins: dict[int, list[ReportedFinding]] = {}
        for finding in findings.values():
            if finding.line:
                pins.setdefault(finding.line, []).append(finding)
        earlier = earlier_plan(events)
        change = PlanChange(earlier, request.plan) if earlier else None
        return cls(Path(request.plan_path).name if request.plan_path else "Plan", request.plan, findings, pins, change)

    def finding_in(self, heading: str) -> ReportedFinding | None:
        """The finding that a block is about, if its tag or label starts as in "F1 blocker, line 3"."""
        id, _, rest = heading.partition(" ")
        finding = self.findings.get(id)
        return finding if finding and rest.startswith(finding.severity) else None


def earlier_plan(events: Sequence[Event]) -> str | None:
    memory = next((event.data["value"] for event in events if (event.kind, event.key) == ("recorded", "memory")), None)
    return memory["baseline"]["plan"] if memory and memory["baseline"] else None


def styled_lines(text: str) -> list[tuple[str, str]]:
    """Each line with its kind: heading, code or prose. Markdown picks a typeface here, and never makes a tag."""
    lines = lines_of(text)
    kinds = ["prose"] * len(lines)
    for token in _BLOCKS.parse(text):
        if token.type in _KINDS and token.map:
            start, end = token.map
            kinds[start:end] = [_KINDS[token.type]] * (end - start)
    return list(zip(kinds, lines, strict=False))


def emphasis(text: str) -> Iterator[tuple[str, bool]]:
    """Text in pieces, and whether each stood between double asterisks."""
    for place, piece in enumerate(re.split(r"\*\*(?!\s)([^*]+)(?<!\s)\*\*", text)):
        yield piece, place % 2 == 1
