"""The statistics, on simulated traffic whose true effect is known. A few conversations cost far the most."""

from collections import Counter
from random import Random

import pytest

from tuckaway._holdout.comparison import difference

TRIALS = 300


def trials(effect, control, treated):
    dice = Random(f"{effect} {control}")

    def costs(count, scale):
        return [scale * dice.lognormvariate(0, 1) for _ in range(count)]

    return [difference(costs(control, 1), costs(treated, 1 + effect)) for _ in range(TRIALS)]


def shares_of_verdicts(*trial):
    return Counter({v: n / TRIALS for v, n in Counter(found["verdict"] for found in trials(*trial)).items()})


@pytest.mark.parametrize(("control", "treated"), [(30, 270), (100, 900), (200, 200)])
def test_with_no_effect_a_difference_is_seldom_claimed(control, treated):
    verdicts = shares_of_verdicts(0, control, treated)
    assert verdicts["less"] + verdicts["more"] <= 0.1


@pytest.mark.parametrize(("effect", "found", "opposite"), [(-0.4, "less", "more"), (0.6, "more", "less")])
def test_a_saving_and_a_harm_are_each_found(effect, found, opposite):
    verdicts = shares_of_verdicts(effect, 200, 600)
    assert verdicts[found] >= 0.9
    assert verdicts[opposite] == 0


@pytest.mark.parametrize("effect", [-0.3, 0, 0.3])
def test_the_interval_holds_the_true_effect_about_as_often_as_it_claims(effect):
    intervals = [found["interval"] for found in trials(effect, 100, 400)]
    assert 0.91 <= sum(low <= effect <= high for low, high in intervals) / TRIALS <= 0.99


@pytest.mark.parametrize("control", [0, 1, 29])
def test_a_small_group_is_too_few_to_tell_however_large_the_gap(control):
    assert difference([100] * control, [1] * 500)["verdict"] == "too few to tell"


def test_a_wide_interval_round_zero_is_too_few_to_tell_and_a_narrow_one_is_no_difference():
    costs = [1, 1, 1, 1, 20]
    assert difference(costs * 8, costs * 8)["verdict"] == "too few to tell"
    assert difference(costs * 800, costs * 800)["verdict"] == "no clear difference"
