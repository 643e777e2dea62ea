import random

import pytest

from plan_council.learn.intervals import mean, share


def test_independent_trials_get_wilsons_interval():
    estimate = share([(1, 1)] * 8 + [(0, 1)] * 2)
    assert (estimate.low, estimate.high) == pytest.approx((0.490, 0.943), abs=0.001)


def test_no_event_in_a_few_cases_is_no_certainty():
    assert share([(0, 1)] * 6).high == pytest.approx(0.390, abs=0.001)
    assert share([(3, 3)] * 6).low == pytest.approx(0.610, abs=0.001)


def test_a_mean_gets_students_interval():
    estimate = mean([10, 12, 14, 16, 18, 20])
    assert (estimate.low, estimate.high) == pytest.approx((11.07, 18.93), abs=0.02)
    assert mean([3]).low is None


@pytest.mark.parametrize(("hits", "misses"), [(0.7, 0.3), (7, 3), (1.8, 0.2)])
def test_covers_the_true_recall_when_flaws_cluster(hits, misses):
    chance, covered = random.Random(1), 0
    for _ in range(500):
        cases = [(chance.betavariate(hits, misses), chance.randint(1, 6)) for _ in range(10)]
        estimate = share([(sum(chance.random() < ease for _ in range(size)), size) for ease, size in cases])
        covered += estimate.low <= hits / (hits + misses) <= estimate.high
    assert covered >= 0.93 * 500
