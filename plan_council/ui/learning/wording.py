"""The phrases that the reports of an evaluation and a tuning share."""

from collections.abc import Callable

from plan_council.learn.intervals import Estimate

RESUME = "The same command tries again, and repeats no finished call."


def interval(estimate: Estimate | None, show: Callable[[float], str]) -> str:
    if estimate is None:
        return "n/a"
    if estimate.low is None or estimate.high is None:
        return show(estimate.value)
    return f"{show(estimate.value)} ({show(estimate.low)} to {show(estimate.high)})"


def out_of(count: int, total: int) -> str:
    return f"{count} of {total}" if total else "n/a"
