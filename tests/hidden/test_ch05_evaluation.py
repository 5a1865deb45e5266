"""Hidden cases of chapter 5."""

import numpy as np
import pytest

from exercises.ch05_evaluation import (
    bias_variance_decomposition,
    binomial_error_test,
    bootstrap_miss_chance,
    bootstrap_split,
    break_even_point,
    confusion_counts,
    cost_curve,
    cost_sensitive_error,
    cross_validation_errors,
    error_accuracy_mse,
    error_rate_t_test,
    k_fold_assignment,
    macro_micro_scores,
    nested_cross_validation,
    paired_t_test,
    precision_recall_fbeta,
    precision_recall_points,
    roc_auc,
    roc_points,
    stratified_holdout,
)
from grader import case_rng, expect
from reference import ch05_evaluation as reference
from tests.hidden.variation import blobs
from tests.public import datasets
from tests.public.ch05_evaluation_data import (
    COUNTS,
    CRITICAL,
    ERRORS_A,
    ERRORS_B,
    check_bootstrap,
    check_folds,
    check_holdout,
    neighbours,
    samples_with,
)

pytestmark = pytest.mark.copy_arguments

TIES = "tied scores"
ZERO = "a divisor of 0"


def agree(solution, names, *arguments):
    """Compare with the reference, where the mathematics leaves only one answer."""
    expect.close(solution(*arguments), getattr(reference, solution.__name__)(*arguments), names)


def seeds(count=1):
    return case_rng().choice(2**31, count, replace=False).tolist()


def shuffled(rng, *arrays):
    order = rng.permutation(len(arrays[0]))
    return [np.asarray(array)[order] for array in arrays]


def labels(rng, sizes):
    return rng.permutation(np.repeat(np.arange(len(sizes)), sizes))


def scored(rng, negatives, positives, lead=1.0):
    """Labels, and scores of either sign that are higher by `lead` for the positives."""
    y = labels(rng, [negatives, positives])
    return y, rng.normal(size=len(y)) + lead * y


def tied(rng, levels):
    """Labels and scores, with both classes at each of a few distinct scores."""
    counts = np.c_[rng.integers(3, 8, levels), rng.integers(1, 5, levels)].ravel()
    y, scores = np.tile([0, 1], levels), rng.normal(size=levels).repeat(2)
    return shuffled(rng, y.repeat(counts), scores.repeat(counts))


@pytest.mark.exercise("error_accuracy_mse")
@pytest.mark.parametrize("n, grades", [(7, 5), (13, 4), (25, 10), (41, 3), (99, 6), (201, 5)])
def test_fresh_ratings(n, grades):
    """Random ratings, some too high and some too low."""
    rng = case_rng()
    y, guesses = rng.integers(grades, size=(2, n))
    predictions = np.where(rng.random(n) < 0.4, y, guesses)
    y[:3], predictions[:3] = [0, 2, 1], [2, 1, 1]
    agree(error_accuracy_mse, ("error", "accuracy", "mse"), y, predictions)


@pytest.mark.exercise("confusion_counts")
@pytest.mark.parametrize("sizes", [(19, 6), (5, 12, 8), (20, 3, 9, 14), (9, 8, 7, 6, 5, 30)])
def test_fresh_confusions(sizes):
    """Random classes of unequal sizes."""
    rng = case_rng()
    y = labels(rng, sizes)
    predictions = np.where(rng.random(len(y)) < 0.4, y, rng.integers(len(sizes), size=len(y)))
    agree(confusion_counts, "counts", y, predictions, len(sizes))


@pytest.mark.exercise("confusion_counts", edge="a class that never occurs")
@pytest.mark.parametrize("present", [(0, 1, 2), (1, 3, 4)])
def test_absent_classes(present):
    """Some classes never occur."""
    agree(confusion_counts, "counts", *case_rng().choice(present, (2, 30)), 5)


def fresh_counts(rng, *shape):
    return rng.choice(np.arange(1, 60), (*shape, 4), replace=False)


@pytest.mark.exercise("precision_recall_fbeta")
@pytest.mark.parametrize("low, high", [(0.2, 0.5), (0.5, 0.9), (1.2, 2), (2, 5)])
def test_fresh_f_scores(low, high):
    """Random counts, with β below and above 1."""
    rng = case_rng()
    agree(precision_recall_fbeta, ("P", "R", "F"), fresh_counts(rng), rng.uniform(low, high))


@pytest.mark.exercise("precision_recall_fbeta")
def test_varied_f1():
    """The worked example with more samples, and the default β."""
    rng = case_rng()
    for counts in COUNTS:
        agree(precision_recall_fbeta, ("P", "R", "F"), 3 * counts + rng.integers(1, 5, 4))


@pytest.mark.exercise("precision_recall_fbeta", edge=ZERO)
def test_zero_counts():
    """Tests in which some of the four counts are 0."""
    rng = case_rng()
    for kept in [(1, 1, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1), (0, 1, 1, 1), (0, 0, 0, 1)]:
        agree(precision_recall_fbeta, ("P", "R", "F"), fresh_counts(rng) * kept, 2.0)


MACRO_MICRO = ("macro_P", "macro_R", "macro_F1", "micro_F1")


@pytest.mark.exercise("macro_micro_scores")
@pytest.mark.parametrize("k", [1, 3, 4, 7])
def test_fresh_tests(k):
    """Random tests of unequal sizes."""
    agree(macro_micro_scores, MACRO_MICRO, fresh_counts(case_rng(), k))


@pytest.mark.exercise("macro_micro_scores")
def test_varied_tests():
    """The worked example with more samples."""
    agree(macro_micro_scores, MACRO_MICRO, COUNTS * [[2], [5]] + case_rng().integers(1, 5, (2, 4)))


@pytest.mark.exercise("macro_micro_scores", edge=ZERO)
def test_tests_without_hits():
    """Some tests, or all of them, find no positive."""
    counts = fresh_counts(case_rng(), 3)
    agree(macro_micro_scores, MACRO_MICRO, counts * [[0, 1, 0, 1], [1, 1, 1, 1], [0, 0, 1, 1]])
    agree(macro_micro_scores, MACRO_MICRO, counts * [0, 1, 1, 1])


@pytest.mark.exercise("cost_sensitive_error")
@pytest.mark.parametrize("counts", [*COUNTS.tolist(), [1, 2, 5, 9], [3, 7, 1, 30], [0, 3, 4, 0]])
def test_fresh_costs(counts):
    """Shuffled samples with random prices."""
    rng = case_rng()
    y, predictions = shuffled(rng, *samples_with(counts))
    agree(cost_sensitive_error, "mean cost", y, predictions, *rng.uniform(0.2, 9, 2).tolist())


@pytest.mark.exercise("cost_sensitive_error", edge="only one class")
def test_costs_of_one_class():
    """Only positives, and only negatives."""
    rng = case_rng()
    for counts in ([5, 2, 0, 0], [0, 0, 3, 8]):
        y, predictions = shuffled(rng, *samples_with(counts))
        agree(cost_sensitive_error, "mean cost", y, predictions, *rng.uniform(0.2, 9, 2).tolist())


@pytest.mark.exercise("bootstrap_miss_chance")
@pytest.mark.parametrize("low, high", [(3, 9), (11, 30), (30, 99), (101, 400), (400, 3000)])
def test_fresh_miss_chances(low, high):
    """Data sets of several sizes."""
    for n in case_rng().choice(np.arange(low, high), 2, replace=False).tolist():
        agree(bootstrap_miss_chance, "probability", n)


@pytest.mark.exercise("bootstrap_miss_chance", edge="a single row")
def test_smallest_miss_chances():
    """The smallest data sets."""
    for n in (1, int(case_rng().integers(3, 7))):
        agree(bootstrap_miss_chance, "probability", n)


# The cases on random splits fail a right answer by chance less than once in 10 million runs.


@pytest.mark.exercise("bootstrap_split")
@pytest.mark.parametrize("n", [30, 75])
def test_bootstrap_seeds(n):
    """The seed, and only the seed, decides the draws."""
    one, two = seeds(2)
    first, again, other = (
        sorted(check_bootstrap(bootstrap_split(n, seed), n)[0]) for seed in (one, one, two)
    )
    expect.that(first == again, "Two calls with one seed gave different draws.")
    expect.that(first != other, "Two different seeds gave the same draws.")


@pytest.mark.exercise("bootstrap_split")
@pytest.mark.parametrize("low", [1500, 2000])
def test_bootstrap_shares(low):
    """In a large sample, the draws are independent and uniform."""
    n = low + int(case_rng().integers(200))
    train, test = check_bootstrap(bootstrap_split(n, *seeds()), n)
    expect.close(len(test) / n, 0.368, "the share of samples in test", atol=0.05)
    expect.close(train.mean() / n, 0.5, "the mean index drawn, over n", atol=0.05)


@pytest.mark.exercise("bootstrap_split")
def test_bootstrap_reaches_every_row():
    """Over many seeds, every sample is drawn and every sample is left out."""
    splits = [check_bootstrap(bootstrap_split(8, seed), 8) for seed in seeds(48)]
    for name, parts in zip(("train", "test"), zip(*splits, strict=True), strict=True):
        expect.that(len(set(np.concatenate(parts))) == 8, f"Some index is never in {name}.")


@pytest.mark.exercise("bootstrap_split", edge="an empty test set")
def test_tiny_bootstraps():
    """So few samples that none may be left over."""
    for n, seed in zip((1, 2, 2, 3), seeds(4), strict=True):
        check_bootstrap(bootstrap_split(n, seed), n)


@pytest.mark.exercise("stratified_holdout")
@pytest.mark.parametrize(
    "sizes, fraction, held",
    [((40, 15), 0.2, (8, 3)), ((13, 27, 8), 0.33, (4, 9, 3)), ((9, 6, 21, 12), 0.7, (6, 4, 15, 8))],
)
def test_fresh_holdouts(sizes, fraction, held):
    """Shuffled classes of unequal sizes."""
    y = labels(case_rng(), sizes)
    check_holdout(stratified_holdout(y, fraction, *seeds()), y, held)


@pytest.mark.exercise("stratified_holdout", edge="a class that gives none or all of its samples")
def test_holdout_of_tiny_classes():
    """A class with very few samples."""
    y = labels(case_rng(), (19, 1, 11))
    check_holdout(stratified_holdout(y, 0.2, *seeds()), y, (4, 0, 2))
    check_holdout(stratified_holdout(y, 0.8, *seeds()), y, (15, 1, 9))


@pytest.mark.exercise("stratified_holdout")
def test_holdout_repeats():
    """The seed, and only the seed, decides the split."""
    y, (one, two) = labels(case_rng(), (25, 35)), seeds(2)
    first, again, other = (
        check_holdout(stratified_holdout(y, 0.4, seed), y, (10, 14)) for seed in (one, one, two)
    )
    expect.that(first == again, "Two calls with one seed gave different test sets.")
    expect.that(first != other, "Two different seeds gave the same test set.")


@pytest.mark.exercise("stratified_holdout")
def test_holdout_reaches_every_row():
    """Over many seeds, every sample occurs in both sets."""
    y = labels(case_rng(), (4, 6))
    tests = [check_holdout(stratified_holdout(y, 0.5, seed), y, (2, 3)) for seed in seeds(30)]
    times = np.bincount(np.concatenate(tests), minlength=10)
    expect.that(np.all((times > 0) & (times < 30)), "Some sample is on one side for every seed.")


@pytest.mark.exercise("k_fold_assignment")
@pytest.mark.parametrize("n, k", [(30, 3), (47, 10), (104, 7)])
def test_fresh_folds(n, k):
    """Folds of nearly equal size, which the seed decides."""
    one, two = seeds(2)
    first, other = (check_folds(k_fold_assignment(n, k, seed), n, k) for seed in (one, two))
    pairings = set(zip(first, other, strict=True))
    expect.that(len(pairings) > k, "Two different seeds put the same samples together.")


@pytest.mark.exercise("k_fold_assignment", edge="as many folds as samples")
def test_leave_one_out():
    """Leave-one-out."""
    for n in (2, int(case_rng().integers(5, 20))):
        check_folds(k_fold_assignment(n, n, *seeds()), n, n)


@pytest.mark.exercise("k_fold_assignment")
def test_folds_repeat():
    """The same seed gives the same folds."""
    for n, seed in zip((33, 50), seeds(2), strict=True):
        first, again = (check_folds(k_fold_assignment(n, 4, seed), n, 4) for _ in range(2))
        expect.that(np.array_equal(first, again), "Two calls with one seed gave different folds.")


@pytest.mark.exercise("k_fold_assignment")
def test_folds_mix_every_pair():
    """Over many seeds, any two samples are sometimes together and sometimes apart."""
    folds = np.array([check_folds(k_fold_assignment(7, 2, seed), 7, 2) for seed in seeds(36)])
    together = (folds[:, :, None] == folds[:, None, :])[:, ~np.eye(7, dtype=bool)]
    expect.that(together.any(axis=0).all(), "Two samples never share a fold, whatever the seed.")
    expect.that((~together).any(axis=0).all(), "Two samples share a fold for every seed.")


@pytest.mark.exercise("cross_validation_errors")
@pytest.mark.parametrize(
    "sizes, d", [((20, 20, 20), 2), ((31, 17), 3), ((9, 22, 14, 5), 1), ((13, 8, 11, 17, 7), 4)]
)
def test_fresh_cross_validation(sizes, d):
    """Overlapping classes, in shuffled folds of equal and unequal sizes."""
    rng = case_rng()
    X, y = blobs(rng, (sum(sizes) - 25, 15, 10), d, spread=0.5)
    agree(cross_validation_errors, ("errors", "mean"), X, y, labels(rng, sizes), neighbours)


@pytest.mark.exercise("cross_validation_errors")
def test_many_small_folds():
    """Each sample is a fold of its own."""
    rng = case_rng()
    X, y = blobs(rng, (6, 5, 4), 2, spread=0.5)
    agree(cross_validation_errors, ("errors", "mean"), X, y, rng.permutation(15), neighbours)


@pytest.mark.exercise("cross_validation_errors")
def test_another_learner():
    """A different learner, on wines."""
    folds = labels(case_rng(), (70, 47, 61))

    def learner(X_train, y_train, X_test):
        return neighbours(X_train, y_train, X_test, 7)

    agree(cross_validation_errors, ("errors", "mean"), *datasets.wine(), folds, learner)


@pytest.mark.exercise("precision_recall_points")
@pytest.mark.parametrize("negatives, positives", [(5, 8), (30, 7), (45, 60)])
def test_fresh_pr(negatives, positives):
    """Random scores, all different."""
    y, scores = scored(case_rng(), negatives, positives)
    agree(precision_recall_points, ("precision", "recall"), y, scores)


@pytest.mark.exercise("precision_recall_points", edge=TIES)
@pytest.mark.parametrize("levels", [3, 8])
def test_tied_pr(levels):
    """Many samples share a score."""
    agree(precision_recall_points, ("precision", "recall"), *tied(case_rng(), levels))


@pytest.mark.exercise("precision_recall_points")
def test_extreme_pr():
    """A ranking that is upside down, and one with no negatives."""
    rng = case_rng()
    agree(precision_recall_points, ("precision", "recall"), *scored(rng, 6, 3, lead=-20))
    agree(precision_recall_points, ("precision", "recall"), *scored(rng, 0, 4))


@pytest.mark.exercise("break_even_point")
@pytest.mark.parametrize("negatives, positives", [(9, 13), (40, 11), (50, 67)])
def test_fresh_break_even(negatives, positives):
    """Random scores, all different, from a good and a bad classifier."""
    rng = case_rng()
    for lead in (2.0, 0.5, -3.0):
        agree(break_even_point, "break-even point", *scored(rng, negatives, positives, lead))


@pytest.mark.exercise("break_even_point", edge=TIES)
@pytest.mark.parametrize("levels", [1, 5])
def test_tied_break_even(levels):
    """Many samples share a score."""
    rng = case_rng()
    for more in range(3):
        agree(break_even_point, "break-even point", *tied(rng, levels + more))


@pytest.mark.exercise("break_even_point")
def test_extreme_break_even():
    """A single positive, and no negatives."""
    rng = case_rng()
    for negatives, positives, lead in [(6, 1, 20), (6, 1, -20), (0, 5, 0)]:
        agree(break_even_point, "break-even point", *scored(rng, negatives, positives, lead))


@pytest.mark.exercise("roc_points")
@pytest.mark.parametrize("negatives, positives", [(5, 8), (30, 7), (45, 60), (9, 1)])
def test_fresh_roc(negatives, positives):
    """Random scores, all different."""
    agree(roc_points, ("fpr", "tpr"), *scored(case_rng(), negatives, positives))


@pytest.mark.exercise("roc_points", edge=TIES)
@pytest.mark.parametrize("levels", [1, 6])
def test_tied_roc(levels):
    """Many samples share a score, or all of them do."""
    rng = case_rng()
    for more in range(2):
        agree(roc_points, ("fpr", "tpr"), *tied(rng, levels + more))


@pytest.mark.exercise("roc_auc")
@pytest.mark.parametrize("negatives, positives", [(11, 17), (40, 9), (90, 120)])
def test_fresh_auc(negatives, positives):
    """Random scores, all different."""
    rng = case_rng()
    for lead in (1.2, 2.0):
        agree(roc_auc, "AUC", *scored(rng, negatives, positives, lead))


@pytest.mark.exercise("roc_auc", edge=TIES)
@pytest.mark.parametrize("levels", [1, 6])
def test_tied_auc(levels):
    """Many samples share a score, or all of them do."""
    rng = case_rng()
    for more in range(3):
        agree(roc_auc, "AUC", *tied(rng, levels + more))


@pytest.mark.exercise("roc_auc", edge="a ranking that is worse than chance")
def test_poor_auc():
    """Positives tend to get the lower scores."""
    rng = case_rng()
    for lead in (-1.5, -20):
        agree(roc_auc, "AUC", *scored(rng, 35, 22, lead))


@pytest.mark.exercise("roc_auc", edge="scores that are close but not equal")
def test_close_scores_auc():
    """The scores differ only slightly."""
    rng = case_rng()
    for lead in (1.2, 2.0):
        y, scores = scored(rng, 19, 23, lead)
        agree(roc_auc, "AUC", y, 0.5 + 1e-10 * scores.argsort().argsort())


@pytest.mark.exercise("cost_curve")
@pytest.mark.parametrize("k, q", [(1, 4), (2, 7), (5, 5), (9, 3), (6, 20)])
def test_fresh_cost_curves(k, q):
    """Random classifiers, priors and prices."""
    rng = case_rng()
    fpr, tpr, priors = rng.uniform(0.1, 0.5, k), rng.uniform(0.5, 0.9, k), rng.random(q)
    agree(cost_curve, ("x", "cost"), fpr, tpr, priors, *rng.uniform(0.3, 6, 2).tolist())


@pytest.mark.exercise("cost_curve", edge="a prior of 0 or 1")
def test_certain_priors():
    """One of the classes may be certain."""
    rng = case_rng()
    fpr, tpr = np.sort(rng.uniform(0.1, 0.5, 4)), np.sort(rng.uniform(0.5, 0.9, 4))
    agree(cost_curve, ("x", "cost"), fpr, tpr, np.array([1, rng.random(), 0]), 1.5, 4.0)


BINOMIAL = ("pmf", "c", "tail")


@pytest.mark.exercise("binomial_error_test")
@pytest.mark.parametrize("n", [10, 17, 35, 60])
def test_fresh_claims(n):
    """Random claims and levels."""
    rng = case_rng()
    agree(binomial_error_test, BINOMIAL, n, rng.uniform(0.15, 0.45), rng.uniform(0.01, 0.1))


@pytest.mark.exercise("binomial_error_test", edge="a critical count of 0 or n")
def test_extreme_claims():
    """One error is already too many, or no number of errors is."""
    rng = case_rng()
    agree(binomial_error_test, BINOMIAL, 6, rng.uniform(0.001, 0.005), 0.05)
    agree(binomial_error_test, BINOMIAL, 4, rng.uniform(0.6, 0.9), 0.05)


@pytest.mark.exercise("binomial_error_test", edge="more than 1,000 samples")
def test_large_test_set():
    """A large test set."""
    rng = case_rng()
    # A rate with few binary digits keeps exact fractions, which are a fair method, fast enough.
    rate = int(rng.integers(19, 32)) / 64
    agree(binomial_error_test, BINOMIAL, int(rng.integers(1100, 1150)), rate, 0.05)


def with_statistic(rng, k, t):
    """k small numbers whose t statistic against 0 is within 10% of t."""
    z = rng.normal(size=k)
    z = (z - z.mean()) / z.std(ddof=1)
    return 0.01 * (z + t * rng.uniform(0.9, 1.1) / np.sqrt(k))


QUANTILES = [(2, 12.706), (3, 4.303), (5, 4.604), (10, 2.262), (20, 1.729)]
MULTIPLES = (1.4, 0.7, -0.7, -1.4)  # of the critical value: both verdicts, on both sides


@pytest.mark.exercise("error_rate_t_test")
@pytest.mark.parametrize("k, critical", QUANTILES)
def test_fresh_t_tests(k, critical):
    """Error rates near and far from the claim, on both sides of it."""
    rng = case_rng()
    for multiple in MULTIPLES:
        claim = rng.uniform(0.2, 0.4)
        errors = claim + with_statistic(rng, k, multiple * critical)
        agree(error_rate_t_test, ("t", "rejected"), errors, claim, critical)


@pytest.mark.exercise("error_rate_t_test")
def test_varied_t_test():
    """The worked example, shuffled and shifted."""
    rng = case_rng()
    shift = rng.uniform(0, 0.3)
    for claim in (rng.uniform(0.08, 0.1), rng.uniform(0.115, 0.125)):
        errors = rng.permutation(ERRORS_A) + shift
        agree(error_rate_t_test, ("t", "rejected"), errors, claim + shift, CRITICAL)


@pytest.mark.exercise("paired_t_test")
@pytest.mark.parametrize("k, critical", QUANTILES)
def test_fresh_paired_tests(k, critical):
    """Small and large leads for either learner, on easy and hard folds."""
    rng = case_rng()
    for multiple in MULTIPLES:
        b = rng.uniform(0.2, 0.4, k)
        a = b + with_statistic(rng, k, multiple * critical)
        agree(paired_t_test, ("t", "better"), a, b, critical)


@pytest.mark.exercise("paired_t_test", edge="learners that agree on some or all folds")
def test_equal_folds():
    """The worked example, varied, and a learner against itself."""
    rng = case_rng()
    difficulty = rng.uniform(0, 0.3, 5)
    a, b = shuffled(rng, ERRORS_A + difficulty, ERRORS_B + difficulty)
    agree(paired_t_test, ("t", "better"), a, b, 2.132)
    agree(paired_t_test, ("t", "better"), a, a.copy(), CRITICAL)


def decompose(t, r, q):
    rng = case_rng()
    truth, noise = rng.normal(0, 3, q), rng.normal(size=(r, q))
    predictions = truth + rng.normal(size=q) + rng.normal(size=(t, q))
    names = ("bias_squared", "variance", "noise", "error")
    agree(bias_variance_decomposition, names, predictions, truth, truth + noise - noise.mean(0))


@pytest.mark.exercise("bias_variance_decomposition")
@pytest.mark.parametrize("t, r, q", [(3, 2, 1), (4, 4, 4), (12, 5, 3), (2, 7, 9)])
def test_fresh_decompositions(t, r, q):
    """Random models and labels."""
    decompose(t, r, q)


@pytest.mark.exercise("bias_variance_decomposition", edge="a single model or a single label")
@pytest.mark.parametrize("t, r", [(1, 4), (5, 1)])
def test_single_row(t, r):
    """One model, or one label for each input."""
    decompose(t, r, 3)


@pytest.mark.exercise("nested_cross_validation")
@pytest.mark.parametrize(
    "name, columns, sizes, settings",
    [
        ("iris", [0, 1], (25, 25, 25), [1, 5, 11]),
        ("iris", [0, 1], (8, 40, 12, 25), [7, 1, 3]),
        ("wine", [0, 2, 4], (35, 19, 26), [1, 3, 6, 12]),
        ("wine", [1, 3, 12], (6, 45, 9, 30), [9, 2, 5]),
        ("wine", [2, 5], (14, 23, 17), [4]),
    ],
)
def test_fresh_tuning(name, columns, sizes, settings):
    """Random subsets of the iris and wine data."""
    rng = case_rng()
    X, y = (part[: sum(sizes)] for part in shuffled(rng, *getattr(datasets, name)()))
    arguments = np.log(X[:, columns]), y, labels(rng, sizes), neighbours, settings
    agree(nested_cross_validation, ("chosen", "errors"), *arguments)


@pytest.mark.exercise("nested_cross_validation", edge="tied settings")
def test_tied_settings():
    """Several settings are exactly as good as each other."""
    rng = case_rng()
    X, y = (part[:60] for part in shuffled(rng, *datasets.iris()))

    def learner(X_train, y_train, X_test, s):
        return neighbours(X_train, y_train, X_test, 60 if s == 1 else 3)

    arguments = X[:, :2], y, labels(rng, (17, 23, 20)), learner, [1, 6, 2, 9]
    agree(nested_cross_validation, ("chosen", "errors"), *arguments)


@pytest.mark.exercise("nested_cross_validation", edge="folds of very unequal sizes")
def test_lopsided_folds():
    """One fold is much larger than the others."""
    rng = case_rng()
    # Setting s always answers s. Class 0 has more samples, but class 1 leads in more folds.
    counts = np.array([[20, 5], [1, 3], [1, 4], [1, 2]]) + rng.integers(2, size=(4, 1))
    y, folds = np.tile([0, 1], 4), np.arange(4).repeat(2)
    y, folds = shuffled(rng, y.repeat(counts.ravel()), folds.repeat(counts.ravel()))

    def learner(X_train, y_train, X_test, s):
        return np.full(len(X_test), s)

    arguments = rng.normal(size=(len(y), 2)), y, folds, learner, [1, 0]
    agree(nested_cross_validation, ("chosen", "errors"), *arguments)
