"""A plan as it is shown beside its report: its own lines, with each finding pinned to one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from markdown_it import MarkdownIt

from plan_council.core.events import Event
from plan_council.core.request import Request
from plan_council.core.results.base import Result
from plan_council.core.results.review import ReviewResult
from plan_council.core.results.verify import ItemStatus, VerifyResult
from plan_council.core.text import lines_of
from plan_council.rules.revision import PlanChange
from plan_council.session.report.blocks import spans
from plan_council.session.store import recorded_memory

_KINDS = {"heading_open": "heading", "fence": "code", "code_block": "code", "table_open": "code"}
_BLOCKS = MarkdownIt().enable("table").disable("inline")


@dataclass(frozen=True)
class Pin:
    """A review's finding, or a step or finding that `verify` checked."""

    id: str
    tag: str
    """How its block in the report is headed, up to the comma in "F1 blocker, line 3"."""
    line: int | None
    title: str
    status: str
    word: str
    """What the plan's line says about it."""


@dataclass(frozen=True)
class PlanView:
    name: str
    text: str
    findings: dict[str, Pin]
    """By id: those that the report lists, in its order."""
    pins: dict[int, list[Pin]]
    change: PlanChange | None
    """Since the review that this one follows."""

    @classmethod
    def of(cls, request: Request, result: Result, events: Sequence[Event]) -> "PlanView | None":
        if request.plan is None:
            return None
        findings = {each.id: each for each in _pins(result)}
        pins: dict[int, list[Pin]] = {}
        for finding in findings.values():
            if finding.line:
                pins.setdefault(finding.line, []).append(finding)
        earlier = earlier_plan(events)
        change = PlanChange(earlier, request.plan) if earlier else None
        return cls(Path(request.plan_path).name if request.plan_path else "Plan", request.plan, findings, pins, change)

    def finding_in(self, heading: str) -> Pin | None:
        """The finding that a block is about, by its tag or label."""
        tag = heading.partition(",")[0]
        finding = self.findings.get(tag.partition(" ")[0])
        return finding if finding and finding.tag == tag else None


def _pins(result: Result) -> Iterator[Pin]:
    if isinstance(result, VerifyResult):
        for item in sorted(result.items, key=lambda item: get_args(ItemStatus).index(item.status)):
            yield Pin(item.id, item.id, item.line, item.title, item.status, item.status.replace("_", " "))
    elif isinstance(result, ReviewResult):
        for each in result.findings:
            if each.duplicate_of is None and each.why_not != "fixed":
                word = each.why_not or each.severity
                yield Pin(each.id, f"{each.id} {each.severity}", each.line, each.title, each.status, word)


def earlier_plan(events: Sequence[Event]) -> str | None:
    memory = recorded_memory(events)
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
    """Text in pieces, and whether each stood between double asterisks. Those inside code do not count."""
    masked = "".join(written if code is None else "`" * len(written) for written, code in spans(text))
    done = 0
    for match in re.finditer(r"\*\*(?!\s)[^*]+(?<!\s)\*\*", masked):
        yield text[done : match.start()], False
        yield text[match.start() + 2 : match.end() - 2], True
        done = match.end()
    yield text[done:], False
