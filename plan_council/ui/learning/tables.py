"""An evaluation and a tuning, as the blocks of a report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from plan_council.core.text import clip, counted
from plan_council.learn.cases import Case
from plan_council.learn.evaluation import Evaluation, Outcomes
from plan_council.learn.intervals import Estimate
from plan_council.learn.judge import Scored
from plan_council.learn.scores import Comparison, Score
from plan_council.run.task import Failure
from plan_council.session.report.blocks import Block, Line, Passage, Section, Table, Title, code
from plan_council.session.report.common import TRIAL_NOTICE, dollars, spending

if TYPE_CHECKING:
    from plan_council.learn.tuning import Tuning

_RESUME = "The same command tries again, and repeats no finished call."


@dataclass(frozen=True)
class Measure:
    label: str
    field: str
    show: Callable[[float], str] = "{:.0%}".format
    is_share: bool = True

    def of(self, score: Score) -> Estimate | None:
        estimate: Estimate | None = getattr(score, self.field)
        return estimate


MEASURES = (
    Measure("Known flaws found", "recall"),
    Measure("Sound plans with a blocker", "sound_blocked"),
    Measure("Sound plans sent back", "sound_revised"),
    Measure("Findings that are repeats", "repeated_share"),
    Measure("Tokens per review", "tokens", "{:,.0f}".format, is_share=False),
    Measure("Cost per review", "cost_usd", dollars, is_share=False),
    Measure("Seconds per review", "seconds", "{:,.1f}".format, is_share=False),
)


def size_of(evaluation: Evaluation) -> str:
    flaws, sound = counted(evaluation.flaws, "known flaw"), counted(evaluation.sound_plans, "sound plan")
    return f"{counted(evaluation.cases, 'case')}: {flaws}, {sound}"


def progress_line(case: Case, outcomes: Outcomes) -> str:
    def said(outcome: Scored | Failure) -> str:
        if isinstance(outcome, Failure):
            return f"missing ({clip(outcome.cause, 160)})"
        return f"found {outcome.hits} of {len(case.flaws)}" if case.flaws else f"raised {len(outcome.report.findings)}"

    return f"{case.name}: {'; '.join(f'{setup} {said(outcome)}' for setup, outcome in outcomes.items())}"


def evaluation_sections(evaluation: Evaluation) -> list[Section]:
    scores = evaluation.setups
    rows = [
        ["Cases scored", *(f"{len(each.cases)} of {evaluation.cases}" for each in scores)],
        ["Misses", *(_out_of(each.misses, each.flaws) for each in scores)],
        ["False blockers", *(str(each.false_blockers) if each.sound_plans else "n/a" for each in scores)],
        ["Repeated findings", *(_out_of(each.repeated, each.findings) for each in scores)],
        *([measure.label, *(_interval(measure.of(each), measure.show) for each in scores)] for measure in MEASURES),
    ]
    head: list[Block] = [
        Title(f"Evaluation of {size_of(evaluation)}"),
        Table(["", *(each.setup for each in scores)], rows),
        Line("In brackets are 95% intervals, which take the case as the unit. A model made the matches.", tone="quiet"),
        Line("; ".join(f"{name}: {', '.join(models)}" for name, models in evaluation.models.items()), "Models"),
        Line(spending(evaluation.spent), "Spent now, with the judge"),
        *([Line(TRIAL_NOTICE, "Trial run", "warn")] if evaluation.trial else []),
    ]
    missing = [Line(cause, f"{each.setup}, {name}", "bad") for each in scores for name, cause in each.missing.items()]
    return [
        Section("", head),
        Section("Missing, and in no figure", [*missing, Line(_RESUME)] if missing else []),
        Section("Recall, on the cases that both set-ups have", [*map(_comparison, evaluation.comparisons)]),
        Section("False blockers", [line for each in scores for line in _false_blockers(each)]),
        *(Section(f"Missed by {each.setup}", _misses(each)) for each in scores),
    ]


def tuning_sections(result: "Tuning") -> list[Section]:
    standings = {
        "Tuning, before": result.tuning_before,
        "Tuning, after": result.tuning_after,
        "Held out, before": result.held_out_before,
        "Held out, after": result.held_out_after,
    }
    rows = [
        [
            label,
            str(each.cases),
            f"{each.score:.2f}",
            _out_of(each.misses, each.flaws),
            str(each.false_blockers) if each.sound_plans else "no sound plan to check",
        ]
        for label, each in standings.items()
        if each
    ]
    resume = (
        "With another --output, the same command goes on, and repeats no finished call." if result.written else _RESUME
    )
    head = [
        *_conclusion(result),
        *([Line(f"{result.stopped}. {resume}", "The search stopped early", "warn")] if result.stopped else []),
        *([Table(["", "Cases", "Score", "Misses", "False blockers"], rows)] if rows else []),
        Line(spending(result.spent), "Spent now"),
    ]
    return [Section("", head), Section("Changes", [Passage(result.diff)] if result.diff else [])]


def _conclusion(result: "Tuning") -> list[Block]:
    if result.unfinished:
        return [Title("Tuning did not finish", "warn"), Line(f"{result.unfinished}. Nothing was written. {_RESUME}")]
    if result.stopped and result.written is None:
        return [
            Title("Tuning did not finish", "warn"),
            Line("No better rewrite was found yet, so nothing was written."),
        ]
    if result.written is None or result.gain is None:
        return [Title("No gain", "warn"), Line("No rewrite scored better on the tuning cases, so nothing was written.")]
    change = Line(_interval(result.gain, "{:+.2f}".format), "Change in the held-out score")
    if not result.improved:
        advice = f"Keep your personas: the score did not rise, or false blockers did. See {code(result.written)}."
        return [Title("No gain on the held-out cases", "warn"), change, Line(advice)]
    sure = result.gain.low is not None and result.gain.low > 0
    doubt = [] if sure else [Line("So few cases cannot rule out chance.", tone="warn")]
    use = Line(f"{code(result.written)}. Read the changes, then use it with --personas.", "Written")
    return [Title("The held-out score rose", "good"), change, *doubt, use]


def _interval(estimate: Estimate | None, show: Callable[[float], str]) -> str:
    if estimate is None:
        return "n/a"
    if estimate.low is None or estimate.high is None:
        return show(estimate.value)
    return f"{show(estimate.value)} ({show(estimate.low)} to {show(estimate.high)})"


def _out_of(count: int, total: int) -> str:
    return f"{count} of {total}" if total else "n/a"


def _comparison(each: Comparison) -> Line:
    points = _interval(each.recall_gain, lambda share: f"{share * 100:+.0f}")
    misses = f"misses {each.first_misses} against {each.second_misses}, of {counted(each.flaws, 'flaw')}"
    return Line(f"{points} points; {misses} in {counted(each.cases, 'case')}", f"{each.first} against {each.second}")


def _false_blockers(score: Score) -> list[Line]:
    return [Line(title, f"{score.setup}, {name}") for name, titles in score.blocked.items() for title in titles]


def _misses(score: Score) -> list[Line]:
    return [Line(flaw.flaw, f"{name}, {flaw.id}") for name, each in score.cases.items() for flaw in each.missed]
