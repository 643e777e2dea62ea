"""The benchmarks still run, and count rightly. Nothing here is timed."""

import pytest

from benchmarks.__main__ import main
from benchmarks.bench import isolated
from benchmarks.inputs import plan_of
from benchmarks.provider import Pace, floor, uncached
from plan_council.core.events import Event
from tests.support.loopback import Received


def test_the_targets_for_prompt_characters_are_met(capsys):
    main(["review", "turns", "--repeats", "1"])
    lines = capsys.readouterr().out.splitlines()
    for name in ("no cache could serve", "10 turns against 3"):
        assert ": met" in next(line for line in lines if name in line)


def test_a_run_that_calls_no_model_is_not_timed_as_a_review():
    with isolated(plan_of(3_000), repeats=1) as bench, pytest.raises(RuntimeError, match="made 0 calls"):
        bench.timed(lambda: None)


def test_the_floor_is_the_sum_of_each_stages_slowest_seat():
    calls = [("opening", "a", 5), ("opening", "b", 2), ("opening", "b", 3), ("debate/1", "a", 1)]
    events = [Event("called", stage=s, seat=seat, data={"completion": {"output_tokens": n}}) for s, seat, n in calls]
    assert floor(events, Pace(call=10, token=1)) == (12 + 13) + 11


def test_only_a_finished_call_to_the_same_model_fills_a_cache():
    def call(model, text, started):
        return Received("", {}, {"model": model, "messages": [{"content": text}]}, started, started + 1)

    assert uncached([call("a", "plan 1", 0), call("a", "plan 2", 0), call("b", "plan 3", 2)]) == 18
    assert uncached([call("a", "plan 1", 0), call("a", "plan 22", 2)]) == 6 + 2
