import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from statsmodels.stats.multitest import multipletests

from rtscreen_offline.stats.metrics import Scored, compute_metrics, resamples, summarise, weighted
from rtscreen_offline.stats.significance import (
    Cochran,
    cochran,
    consensus,
    differences,
    holm,
    mcnemar_p,
)


def by_sklearn(labels, scores):
    called = scores >= 0.5
    return {
        "accuracy": metrics.accuracy_score(labels, called),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, called),
        "precision": metrics.precision_score(labels, called, zero_division=0),
        "recall": metrics.recall_score(labels, called),
        "specificity": metrics.recall_score(labels, called, pos_label=0),
        "f1": metrics.f1_score(labels, called),
        "f1_macro": metrics.f1_score(labels, called, average="macro"),
        "f1_weighted": metrics.f1_score(labels, called, average="weighted"),
        "auc": metrics.roc_auc_score(labels, scores),
        "average_precision": metrics.average_precision_score(labels, scores),
        "brier": metrics.brier_score_loss(labels, scores),
    }


def cohort(people, windows, seed=0, gap=1.0):
    rng, who = np.random.default_rng(seed), np.arange(people).repeat(windows)
    logits = gap * (2 * (who % 2) - 1) + rng.normal(size=people)[who] + rng.normal(size=len(who))
    return Scored(who % 2, 1 / (1 + np.exp(-logits)), who)


@given(st.integers(0, 1000), st.sampled_from([0, 1, 8]))
def test_a_resample_has_the_metrics_that_scikit_learn_gives_it(seed, decimals):
    labels, scores, people = cohort(8, 5, seed)
    scores = scores.round(decimals)  # to make ties
    weights = np.random.default_rng(seed).integers(0, 4, 8)
    weights[:2] += 1
    found = weighted(Scored(labels, scores, people), weights[None].astype(float), 0.5)
    expected = by_sklearn(labels.repeat(weights[people]), scores.repeat(weights[people]))
    assert {name: found[name][0] for name in expected} == pytest.approx(expected)


def test_metrics_at_a_threshold_and_a_prevalence():
    labels, scores = [1] * 10 + [0] * 20, [0.9] * 9 + [0.6] * 17 + [0.9] * 4
    found = compute_metrics(labels, scores, threshold=0.7, prevalence=0.1)
    assert found.confusion == [[16, 4], [1, 9]]
    assert found.majority_baseline == pytest.approx(2 / 3)
    assert (found.ppv, found.npv) == pytest.approx((0.09 / 0.27, 0.72 / 0.73))


def test_what_one_class_cannot_define_is_none():
    found = compute_metrics([1, 1, 1], [0.2, 0.7, 0.9])
    assert (found.auc, found.specificity, found.intervals["auc"]) == (None, None, None)
    assert found.recall == pytest.approx(2 / 3)


def test_intervals_resample_people_and_not_windows():
    labels, scores, people = cohort(30, 40)
    right = ((scores >= 0.5) == labels).reshape(30, 40).mean(axis=1)
    expected = stats.bootstrap([right], np.mean, method="percentile", rng=0).confidence_interval
    clustered = compute_metrics(labels, scores, [f"P{n}" for n in people]).intervals["accuracy"]
    assert clustered == pytest.approx(list(expected), abs=0.01)
    assert np.ptp(clustered) > 2 * np.ptp(compute_metrics(labels, scores).intervals["accuracy"])
    assert resamples(30).shape == (5001, 30)


def test_more_seeds_do_not_pass_for_more_people():
    scored = cohort(20, 5)
    once, thrice = (summarise([scored] * n).intervals["auc"] for n in (1, 3))
    assert once == pytest.approx(thrice)


def test_the_permutation_test_agrees_with_scipy_s_exact_one():
    ours, theirs = cohort(10, 1, 1, gap=1.5), cohort(10, 1, 2, gap=0.3)

    def gap(a, b, axis):
        aucs = [stats.mannwhitneyu(x[..., 1::2], x[..., ::2], axis=-1).statistic for x in (a, b)]
        return (aucs[1] - aucs[0]) / 25

    pair = (ours.scores, theirs.scores)
    exact = stats.permutation_test(pair, gap, permutation_type="samples")
    found = differences([ours], [theirs], 0.5)["auc"]
    assert found.difference == pytest.approx(exact.statistic)
    assert found.p_permutation == pytest.approx(exact.pvalue, abs=0.02)


def test_paired_tests_find_a_better_model_and_not_the_same_one():
    good, poor = cohort(60, 3, gap=2), cohort(60, 3, seed=1, gap=0)
    worse, same = (differences([good], [other], 0.5)["accuracy"] for other in (poor, good))
    assert worse.interval[1] < 0
    assert max(worse.p_bootstrap, worse.p_permutation) < 0.001
    assert (same.difference, same.p_bootstrap, same.p_permutation) == (0, 1, 1)


def test_mcnemar_and_cochran_count_who_was_called_rightly():
    ours, theirs = np.arange(20) < 18, (np.arange(20) < 9) | (np.arange(20) == 19)
    assert mcnemar_p(ours, theirs) == pytest.approx(stats.binomtest(1, 10).pvalue)
    assert cochran([ours, theirs]).q == pytest.approx((9 - 1) ** 2 / 10)
    assert cochran([ours, ours]) == Cochran(q=0, p=1)
    seeds = [Scored(np.ones(2), np.array(s), np.arange(2)) for s in ([1, 0], [1, 1], [0, 0])]
    assert consensus(seeds, 0.5).tolist() == [True, False]


def test_holm_s_correction_agrees_with_statsmodels():
    p_values = [0.04, 0.001, 0.6, 0.04, 0.013, 0.9, 0.2]
    assert holm(p_values) == multipletests(p_values, method="holm")[1].tolist()
    assert holm([]) == []
