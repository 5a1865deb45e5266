"""Public cases of chapter 5."""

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
from grader import expect, plot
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

# Ten scored samples. From the highest score down, the labels read 1 1 0 1 0 0 1 0 0 0.
Y = np.array([0, 1, 0, 1, 0, 0, 1, 0, 1, 0])
SCORES = np.array([0.2, 0.9, 0.7, 0.35, 0.1, 0.5, 0.8, 0.3, 0.6, 0.4])

# Eight samples with three distinct scores.
TIED_Y = np.array([0, 1, 0, 1, 0, 1, 0, 0])
TIED_SCORES = np.array([0.5, 0.9, 0.1, 0.5, 0.5, 0.1, 0.5, 0.1])


@pytest.mark.exercise("error_accuracy_mse")
def test_five_ratings():
    """Five ratings, of which one is 1 too high and one is 3 too low."""
    answer = error_accuracy_mse(np.array([0, 2, 4, 3, 1]), np.array([0, 3, 1, 3, 1]))
    expect.close(answer, (0.4, 0.6, 2.0), ("error", "accuracy", "mse"))


@pytest.mark.exercise("error_accuracy_mse")
def test_all_ratings_wrong():
    """Every rating is 2 too high."""
    answer = error_accuracy_mse(np.array([0, 1, 2]), np.array([2, 3, 4]))
    expect.close(answer, (1.0, 0.0, 4.0), ("error", "accuracy", "mse"))


@pytest.mark.exercise("confusion_counts")
def test_three_classes():
    """Three classes, where class 0 is often taken for class 1."""
    y, predictions = np.array([0, 0, 0, 1, 1, 2, 2, 2]), np.array([1, 0, 1, 1, 1, 2, 0, 2])
    expected = np.array([[1, 2, 0], [0, 2, 0], [1, 0, 2]])
    expect.equal(confusion_counts(y, predictions, 3), expected, "counts")


@pytest.mark.exercise("confusion_counts")
def test_absent_class():
    """The last class never occurs."""
    answer = confusion_counts(np.array([0, 1, 1]), np.array([0, 0, 1]), 3)
    expect.equal(answer, np.array([[1, 0, 0], [1, 1, 0], [0, 0, 0]]), "counts")


@pytest.mark.exercise("precision_recall_fbeta", homework="bd03-ex-metrics")
def test_f1():
    """TP = 6, FN = 4, FP = 2 and TN = 8, with the default β."""
    expect.close(precision_recall_fbeta(COUNTS[0]), (3 / 4, 3 / 5, 2 / 3), ("P", "R", "F"))


@pytest.mark.exercise("precision_recall_fbeta", homework="bd03-ex-metrics")
def test_f2():
    """The same counts with β = 2."""
    expect.close(precision_recall_fbeta(COUNTS[0], 2.0), (3 / 4, 3 / 5, 5 / 8), ("P", "R", "F"))


@pytest.mark.exercise("precision_recall_fbeta", edge="a divisor of 0")
def test_nothing_flagged():
    """A classifier that predicts no positives."""
    expect.close(precision_recall_fbeta(np.array([0, 3, 0, 7])), (0.0, 0.0, 0.0), ("P", "R", "F"))


@pytest.mark.exercise("precision_recall_fbeta", edge="a divisor of 0")
def test_fbeta_with_zero_counts():
    """Counts of which some are 0, with β = 0.5."""
    for counts, expected in [
        (np.array([0, 0, 4, 6]), (0.0, 0.0, 0.0)),
        (np.array([0, 2, 3, 5]), (0.0, 0.0, 0.0)),
        (np.array([0, 0, 0, 9]), (0.0, 0.0, 0.0)),
        (np.array([3, 1, 0, 2]), (1.0, 0.75, 0.9375)),
    ]:
        expect.close(precision_recall_fbeta(counts, 0.5), expected, ("P", "R", "F"))


MACRO_MICRO = ("macro_P", "macro_R", "macro_F1", "micro_F1")


@pytest.mark.exercise("macro_micro_scores", homework="bd03-ex-metrics")
def test_two_tests():
    """Two tests of 20 samples each."""
    expect.close(macro_micro_scores(COUNTS), (27 / 40, 3 / 4, 27 / 38, 30 / 43), MACRO_MICRO)


@pytest.mark.exercise("macro_micro_scores", edge="a divisor of 0")
def test_one_test_flags_nothing():
    """In the second of two tests, no prediction is positive."""
    answer = macro_micro_scores(np.array([[3, 3, 1, 5], [0, 2, 0, 4]]))
    expect.close(answer, (3 / 8, 1 / 4, 3 / 10, 1 / 2), MACRO_MICRO)


@pytest.mark.exercise("macro_micro_scores")
def test_three_tests():
    """Three tests of unequal size."""
    counts = np.array([[5, 8, 4, 19], [13, 5, 5, 14], [8, 9, 17, 10]])
    expected = (0.532593, 0.525809, 0.529179, 0.52)
    answer = macro_micro_scores(counts)
    expect.close(answer, expected, ("macro_P", "macro_R", "macro_F1", "micro_F1"), atol=1e-6)


@pytest.mark.exercise("macro_micro_scores", edge="a divisor of 0")
def test_tests_without_positives():
    """One test has no positive samples, then no test has a true positive."""
    for counts, expected in [
        (
            np.array([[0, 0, 2, 5], [4, 1, 3, 6], [0, 3, 0, 2]]),
            (0.190476, 0.266667, 0.222222, 0.470588),
        ),
        (np.array([[0, 2, 1, 5], [0, 1, 3, 4]]), (0.0, 0.0, 0.0, 0.0)),
    ]:
        answer = macro_micro_scores(counts)
        expect.close(answer, expected, ("macro_P", "macro_R", "macro_F1", "micro_F1"), atol=1e-6)


@pytest.mark.exercise("cost_sensitive_error", homework="bd03-ex-metrics")
def test_dear_misses():
    """Among 20 samples, 4 misses cost 5 each and 2 false alarms cost 1 each."""
    expect.close(cost_sensitive_error(*samples_with(COUNTS[0]), 5.0, 1.0), 11 / 10, "mean cost")


@pytest.mark.exercise("cost_sensitive_error")
def test_dear_alarms():
    """Among 10 samples, 1 miss costs 0.5 and 3 false alarms cost 2 each."""
    expect.close(cost_sensitive_error(*samples_with([2, 1, 3, 4]), 0.5, 2.0), 0.65, "mean cost")


@pytest.mark.exercise("cost_sensitive_error", edge="only one class")
def test_cost_with_one_class():
    """Only positive samples, then only negative ones."""
    predictions = np.array([1, 0, 0, 1, 1])
    for y, expected in [(np.array([1, 1, 1, 1, 1]), 1.0), (np.array([0, 0, 0, 0, 0]), 0.42)]:
        expect.close(cost_sensitive_error(y, predictions, 2.5, 0.7), expected, "mean cost")


@pytest.mark.exercise("bootstrap_miss_chance", homework="bd03-ex-bootstrap")
@pytest.mark.parametrize("n, expected", [(10, 0.348678), (100, 0.366032), (10**6, 0.367879)])
def test_miss_chance(n, expected):
    """The probability rises towards 1/e."""
    expect.close(bootstrap_miss_chance(n), expected, "probability", atol=1e-6)


@pytest.mark.exercise("bootstrap_miss_chance")
def test_miss_chance_odd_sizes():
    """Data sets of one, three and seven rows."""
    for n, expected in [(1, 0.0), (3, 0.296296), (7, 0.339917)]:
        expect.close(bootstrap_miss_chance(n), expected, "probability", atol=1e-6)


@pytest.mark.exercise("bootstrap_split")
def test_bootstrap_of_twelve():
    """Twelve draws, and the samples that they miss."""
    check_bootstrap(bootstrap_split(12, 0), 12)


@pytest.mark.exercise("bootstrap_split")
def test_bootstrap_share():
    """Of 2,000 samples, about 36.8% are left for testing."""
    _, test = check_bootstrap(bootstrap_split(2000, 1), 2000)
    expect.close(len(test) / 2000, 0.368, "the share of samples in test", atol=0.045)


@pytest.mark.exercise("bootstrap_split")
def test_bootstrap_many_seeds():
    """Four samples, split with each of twenty seeds."""
    # Uniform draws miss some index in all 80 tries with a probability below 1e-9.
    draws = [check_bootstrap(bootstrap_split(4, seed), 4)[0] for seed in range(20)]
    for index in range(4):
        expect.that(index in np.concatenate(draws), f"None of the 80 draws is index {index}.")


@pytest.mark.exercise("bootstrap_split")
def test_bootstrap_seed():
    """The same seed gives the same draws, and another seed gives others."""
    first, again, other = (
        sorted(check_bootstrap(bootstrap_split(40, seed), 40)[0]) for seed in (1, 1, 2)
    )
    expect.that(first == again, "Two calls with seed 1 gave different draws.")
    expect.that(first != other, "Seeds 1 and 2 gave the same draws.")


@pytest.mark.exercise("bootstrap_split", edge="an empty test set")
def test_bootstrap_of_one():
    """A single sample, so the test set is empty."""
    check_bootstrap(bootstrap_split(1, 0), 1)


@pytest.mark.exercise("stratified_holdout")
def test_holdout_sizes():
    """30% of classes of 20, 9 and 4 samples is 6, 3 and 1."""
    y = np.repeat([0, 1, 2], [20, 9, 4])
    check_holdout(stratified_holdout(y, 0.3, 0), y, [6, 3, 1])


@pytest.mark.exercise("stratified_holdout")
def test_holdout_seed():
    """The same seed gives the same split, and another seed gives another."""
    y = np.tile([0, 1, 1], 20)
    first, again, other = (
        check_holdout(stratified_holdout(y, 0.25, seed), y, [5, 10]) for seed in (1, 1, 2)
    )
    expect.that(first == again, "Two calls with seed 1 gave different test sets.")
    expect.that(first != other, "Seeds 1 and 2 gave the same test set.")


@pytest.mark.exercise("stratified_holdout", edge="a class that gives none or all of its samples")
def test_holdout_small_class():
    """Shuffled classes, one of which gives none or all of its samples."""
    y = np.array([2, 0, 0, 2, 1, 0, 2, 0, 0, 2, 0])
    check_holdout(stratified_holdout(y, 0.2, 3), y, [1, 0, 1])
    check_holdout(stratified_holdout(y, 0.8, 3), y, [5, 1, 3])


@pytest.mark.exercise("stratified_holdout")
def test_holdout_many_seeds():
    """Over thirty seeds, every sample is in each set at least once."""
    # A uniform choice fails with a probability below 2e-8.
    y = np.array([1, 0, 0, 1, 1, 0, 1, 1, 0, 1])
    tests = [check_holdout(stratified_holdout(y, 0.5, seed), y, [2, 3]) for seed in range(30)]
    for index, count in enumerate(np.bincount(np.concatenate(tests), minlength=10)):
        expect.that(0 < count < 30, f"Sample {index} is in the same set for all 30 seeds.")


@pytest.mark.exercise("k_fold_assignment")
def test_fold_sizes():
    """23 samples in 5 folds: three folds of 5 and two of 4."""
    check_folds(k_fold_assignment(23, 5, 0), 23, 5)


@pytest.mark.exercise("k_fold_assignment")
def test_fold_seed():
    """The same seed gives the same folds, and another seed gives different ones."""
    first, again, other = (check_folds(k_fold_assignment(40, 4, seed), 40, 4) for seed in (1, 1, 2))
    expect.that(np.array_equal(first, again), "Two calls with seed 1 gave different folds.")
    pairings = set(zip(first, other, strict=True))
    expect.that(len(pairings) > 4, "Seeds 1 and 2 put the same samples together.")


@pytest.mark.exercise("k_fold_assignment", edge="as many folds as samples")
def test_leave_one_out_folds():
    """Six samples in six folds."""
    check_folds(k_fold_assignment(6, 6, 0), 6, 6)


@pytest.mark.exercise("k_fold_assignment")
def test_fold_many_seeds():
    """Over forty seeds, every two samples share a fold at least once, but not always."""
    # Uniform groupings fail with a probability below 2e-8.
    folds = np.array([check_folds(k_fold_assignment(5, 2, seed), 5, 2) for seed in range(40)])
    for i, j in zip(*np.triu_indices(5, 1), strict=True):
        count = np.sum(folds[:, i] == folds[:, j])
        expect.that(0 < count < 40, f"Samples {i} and {j} share a fold for {count} of 40 seeds.")


@pytest.mark.exercise("cross_validation_errors")
def test_unequal_folds():
    """The nearest-neighbour rule on seven points, in folds of 3, 2 and 2."""
    X, y = np.array([[0.0], [1], [3], [7], [8], [10], [14]]), np.array([0, 0, 1, 1, 1, 0, 1])
    answer = cross_validation_errors(X, y, np.array([0, 1, 2, 0, 1, 2, 0]), neighbours)
    expect.close(answer, (np.array([1 / 3, 0, 1]), 4 / 9), ("errors", "mean"))


@pytest.mark.exercise("cross_validation_errors")
def test_iris_folds():
    """The nearest-neighbour rule on the iris flowers, in five folds."""
    answer = cross_validation_errors(*datasets.iris(), np.arange(150) % 5, neighbours)
    expect.close(answer, (np.array([1, 1, 1, 2, 1]) / 30, 0.04), ("errors", "mean"))


@pytest.mark.exercise("cross_validation_errors")
def test_shuffled_folds():
    """Nine samples of two features, in shuffled folds of 2, 4 and 3."""
    X = np.array(
        [
            [0.6, 1.4],
            [0.1, 1.1],
            [2.6, -0.8],
            [-1.4, 0.4],
            [-1.7, 2.1],
            [1.8, 0.2],
            [-1.3, -2.8],
            [0, 0.2],
            [-1, 2.6],
        ]
    )
    y = np.array([0, 1, 2, 1, 0, 2, 1, 0, 0])
    folds = np.array([1, 2, 1, 0, 1, 1, 2, 0, 2])
    learner = neighbours
    expected = ([0.5, 0.75, 0.333333], 0.527778)
    answer = cross_validation_errors(X, y, folds, learner)
    expect.close(answer, expected, ("errors", "mean"), atol=1e-6)


DIAGONAL = np.array([[(0, 0), (1, 1)]])


def compare_pr(answer, expected, caption):
    def layers(curve):
        precision, recall = curve
        return [
            plot.curve(recall, precision, "P-R curve"),
            plot.segments(DIAGONAL, "precision = recall"),
        ]

    plot.compare(answer, expected, layers, caption, x="recall", y="precision", equal=True)
    expect.close(answer, expected, ("precision", "recall"))


@pytest.mark.exercise("precision_recall_points")
def test_pr_of_ten():
    """Ten samples with different scores."""
    precision = np.array([1, 1, 2 / 3, 3 / 4, 3 / 5, 1 / 2, 4 / 7, 1 / 2, 4 / 9, 2 / 5])
    recall = np.array([0.25, 0.5, 0.5, 0.75, 0.75, 0.75, 1, 1, 1, 1])
    caption = "The P-R curve, which meets the diagonal at the break-even point"
    compare_pr(precision_recall_points(Y, SCORES), (precision, recall), caption)


@pytest.mark.exercise("precision_recall_points", edge="tied scores")
def test_pr_with_ties():
    """Eight samples share three scores, so the curve has three points."""
    expected = np.array([1, 2 / 5, 3 / 8]), np.array([1 / 3, 2 / 3, 1])
    caption = "The P-R curve, with one point for each distinct score"
    compare_pr(precision_recall_points(TIED_Y, TIED_SCORES), expected, caption)


@pytest.mark.exercise("precision_recall_points")
def test_pr_negative_scores():
    """Scores of both signs, with a negative sample ranked first."""
    y, scores = np.array([0, 1, 0, 0, 1, 1]), np.array([1.1, -0.7, -0.8, -0.3, 1, 0])
    expected = ([0, 0.5, 0.666667, 0.5, 0.6, 0.5], [0, 0.333333, 0.666667, 0.666667, 1, 1])
    expect.close(precision_recall_points(y, scores), expected, ("precision", "recall"), atol=1e-6)


@pytest.mark.exercise("break_even_point")
def test_break_even_of_ten():
    """Three of the four highest scores belong to the four positives."""
    expect.close(break_even_point(Y, SCORES), 0.75, "break-even point")


@pytest.mark.exercise("break_even_point", edge="tied scores")
def test_break_even_with_ties():
    """One positive ranks first, and two ranks go to a tied group of four with one positive."""
    expect.close(break_even_point(TIED_Y, TIED_SCORES), 0.5, "break-even point")


@pytest.mark.exercise("break_even_point", edge="tied scores")
def test_break_even_with_five_tied():
    """One positive is on top of a tied group of five with two positives."""
    y, scores = np.array([1, 0, 0, 1, 0, 1]), np.array([0.9, 0.4, 0.4, 0.4, 0.4, 0.4])
    expect.close(break_even_point(y, scores), 0.6, "break-even point")


@pytest.mark.exercise("break_even_point")
def test_break_even_rankings():
    """The same seven scores, with one, three, five and seven positive samples."""
    scores = np.array([1.9, 1.2, 0.8, 1.2, -1.2, -2.7, -0.4])
    for y, expected in [
        (np.array([1, 0, 0, 0, 0, 0, 0]), 1.0),
        (np.array([0, 1, 1, 1, 0, 0, 0]), 0.666667),
        (np.array([0, 1, 1, 1, 1, 1, 0]), 0.6),
        (np.array([1, 1, 1, 1, 1, 1, 1]), 1.0),
    ]:
        expect.close(break_even_point(y, scores), expected, "break-even point", atol=1e-6)


def compare_roc(answer, expected, caption):
    def layers(curve):
        return [plot.curve(*curve, "ROC curve"), plot.segments(DIAGONAL, "chance")]

    axes = {"x": "false positive rate", "y": "true positive rate"}
    plot.compare(answer, expected, layers, caption, equal=True, **axes)
    expect.close(answer, expected, ("fpr", "tpr"))


@pytest.mark.exercise("roc_points")
def test_roc_of_ten():
    """Ten samples with different scores."""
    fpr = np.array([0, 0, 0, 1, 1, 2, 3, 3, 4, 5, 6]) / 6
    tpr = np.array([0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 4]) / 4
    caption = "The ROC curve: a step up at each positive and a step right at each negative"
    compare_roc(roc_points(Y, SCORES), (fpr, tpr), caption)


@pytest.mark.exercise("roc_points", edge="tied scores")
def test_roc_with_ties():
    """Eight samples share three scores."""
    expected = np.array([0, 0, 3 / 5, 1]), np.array([0, 1 / 3, 2 / 3, 1])
    caption = "The ROC curve: tied samples of both classes make one slanted step"
    compare_roc(roc_points(TIED_Y, TIED_SCORES), expected, caption)


@pytest.mark.exercise("roc_points", homework="bd03-ex-metrics", edge="tied scores")
def test_roc_of_hard_decisions():
    """Scores of 0 and 1 with TP = 6, FN = 4, FP = 2 and TN = 8 give one inner point."""
    y, predictions = samples_with(COUNTS[0])
    expected = np.array([0, 1 / 5, 1]), np.array([0, 3 / 5, 1])
    expect.close(roc_points(y, predictions.astype(float)), expected, ("fpr", "tpr"))


@pytest.mark.exercise("roc_points")
def test_roc_negative_scores():
    """Scores of both signs, with a negative sample ranked first."""
    y, scores = np.array([0, 1, 1, 1, 1, 0]), np.array([1.5, -2.3, -0.7, -0.2, 1.4, 0.4])
    expected = ([0, 0.5, 0.5, 1, 1, 1, 1], [0, 0, 0.25, 0.25, 0.5, 0.75, 1])
    expect.close(roc_points(y, scores), expected, ("fpr", "tpr"))


@pytest.mark.exercise("roc_auc")
def test_auc_of_ten():
    """The positive has the higher score in 20 of 24 pairs."""
    expect.close(roc_auc(Y, SCORES), 20 / 24, "AUC")


@pytest.mark.exercise("roc_auc", edge="tied scores")
def test_auc_with_ties():
    """Of 15 pairs, 7 are in the right order and 5 are tied."""
    expect.close(roc_auc(TIED_Y, TIED_SCORES), 9.5 / 15, "AUC")


@pytest.mark.exercise("roc_auc", edge="a ranking that is worse than chance")
def test_auc_below_chance():
    """Two rankings that are worse than chance."""
    y = np.array([1, 0, 0, 1, 0, 1, 0])
    for scores, expected in [
        (np.array([-1.2, 0.4, 2, 0.9, -0.3, -2.5, 1.1]), 0.166667),
        (np.array([0.1, 0.8, 0.3, 0.2, 0.9, 0.4, 0.6]), 0.083333),
    ]:
        expect.close(roc_auc(y, scores), expected, "AUC", atol=1e-6)


@pytest.mark.exercise("roc_auc", edge="scores that are close but not equal")
def test_auc_close_scores():
    """Scores that differ by 1e-10 are not tied."""
    y, scores = np.array([0, 1, 0, 1, 1, 0, 0]), 0.5 + 1e-10 * np.array([0, 6, 3, 2, 5, 1, 4])
    expected = 0.833333
    expect.close(roc_auc(y, scores), expected, "AUC", atol=1e-6)


@pytest.mark.exercise("roc_auc", edge="tied scores")
def test_auc_tied_extremes():
    """Both classes share the highest score, and both share the lowest."""
    y = np.array([1, 0, 1, 0, 0, 1, 0])
    for scores, expected in [
        (np.array([0.9, 0.9, 0.9, 0.2, 0.2, 0.2, 0.2]), 0.708333),
        (np.array([0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5]), 0.5),
    ]:
        expect.close(roc_auc(y, scores), expected, "AUC", atol=1e-6)


@pytest.mark.exercise("cost_curve", homework="bd03-ex-metrics")
def test_cost_of_one_classifier():
    """One classifier, at equal priors, when a miss costs 5 false alarms."""
    answer = cost_curve(np.array([0.2]), np.array([0.6]), np.array([0.5]), 5.0, 1.0)
    expect.close(answer, (np.array([5 / 6]), np.array([11 / 30])), ("x", "cost"))


@pytest.mark.exercise("cost_curve")
def test_cost_envelope():
    """Four classifiers, each of which is the cheapest somewhere."""
    fpr, tpr = np.array([0, 0.1, 0.4, 1]), np.array([0, 0.6, 0.9, 1])
    priors = np.array([0, 1 / 13, 1 / 7, 1 / 3, 3 / 5, 3 / 4, 1])
    x = np.array([0, 1 / 7, 1 / 4, 1 / 2, 3 / 4, 6 / 7, 1])
    cost = np.array([0, 1 / 7, 0.175, 0.25, 0.175, 1 / 7, 0])
    lines = [[(0, 0), (1, 1)], [(0, 0.1), (1, 0.4)], [(0, 0.4), (1, 0.1)], [(0, 1), (1, 0)]]
    answer = cost_curve(fpr, tpr, priors, 2.0, 1.0)
    plot.compare(
        answer,
        (x, cost),
        lambda curve: [
            plot.segments(np.array(lines), "the four classifiers"),
            plot.curve(*curve, "cost curve"),
        ],
        "Each classifier is a straight line, and the cost curve follows the lowest",
        x="probability cost",
        y="normalised cost",
    )
    expect.close(answer, (x, cost), ("x", "cost"))


@pytest.mark.exercise("cost_curve")
def test_cost_of_three_classifiers():
    """Three classifiers and four priors, with cost_fn = 1.5 and cost_fp = 4."""
    fpr = np.array([0.3, 0.1, 0.45])
    tpr = np.array([0.8, 0.55, 0.9])
    priors = np.array([0.9, 0.2, 0.75, 0.5])
    expected = ([0.771429, 0.085714, 0.529412, 0.272727], [0.18, 0.13, 0.247059, 0.195455])
    expect.close(cost_curve(fpr, tpr, priors, 1.5, 4.0), expected, ("x", "cost"), atol=1e-6)


@pytest.mark.exercise("binomial_error_test", homework="bd03-ex-binomial-test")
def test_ten_test_samples():
    """Ten samples and a claimed error rate of 0.3: up to 5 errors are accepted."""
    pmf = [28248, 121061, 233474, 266828, 200121, 102919, 36757, 9002, 1447, 138, 6]
    expected = np.array(pmf) / 1e6, 5, 0.047349

    def layers(result):
        chances, c, _ = result
        tops = np.c_[np.arange(len(chances)), chances]
        stems = np.stack([tops * [1, 0], tops], axis=1)
        return [
            plot.segments(stems, "P(E = i)"),
            plot.points(tops[: c + 1], "claim accepted"),
            plot.rings(tops[c + 1 :], "claim rejected"),
        ]

    answer = binomial_error_test(10, 0.3, 0.05)
    caption = "The chance of each number of errors, and the tail in which the claim is rejected"
    plot.compare(answer, expected, layers, caption, x="number of errors i", y="probability")
    expect.close(answer, expected, ("pmf", "c", "tail"), atol=1e-6)


@pytest.mark.exercise("binomial_error_test")
def test_too_few_to_reject():
    """Three samples cannot reject a rate of 0.5 at the 5% level."""
    expected = np.array([1, 3, 3, 1]) / 8, 3, 0.0
    expect.close(binomial_error_test(3, 0.5, 0.05), expected, ("pmf", "c", "tail"))


@pytest.mark.exercise("binomial_error_test", edge="a critical count of 0 or n")
def test_zero_critical_count():
    """At a rate of 0.004, one error in five samples rejects the claim."""
    expected = ([0.980159, 0.019682, 0.000158, 1e-06, 0, 0], 0, 0.019841)
    expect.close(binomial_error_test(5, 0.004, 0.05), expected, ("pmf", "c", "tail"), atol=1e-6)


@pytest.mark.exercise("binomial_error_test", edge="more than 1,000 samples")
def test_large_test_set():
    """1,100 samples, for which C(n, i) overflows a float."""
    pmf, c, tail = binomial_error_test(1100, 0.25, 0.05)
    pmf = expect.array(pmf, (1101,), "pmf")
    expect.close(
        (pmf[275], c, tail), (0.0277697, 299, 0.0449944), ("pmf[275]", "c", "tail"), atol=1e-6
    )


@pytest.mark.exercise("error_rate_t_test", homework="bd03-ex-t-test")
def test_claim_rejected():
    """Five error rates around 0.13, against a claim of 0.1."""
    answer = error_rate_t_test(ERRORS_A, 0.1, CRITICAL)
    expect.close(answer, (4.242641, True), ("t", "rejected"), atol=1e-6)


@pytest.mark.exercise("error_rate_t_test")
@pytest.mark.parametrize("claim, t, rejected", [(0.14, -1.414214, False), (0.17, -5.656854, True)])
def test_claim_above_the_mean(claim, t, rejected):
    """The same error rates, against a claim above their mean."""
    answer = error_rate_t_test(ERRORS_A, claim, CRITICAL)
    expect.close(answer, (t, rejected), ("t", "rejected"), atol=1e-6)


@pytest.mark.exercise("paired_t_test", homework="bd03-ex-t-test")
def test_b_is_better():
    """On five folds, B's error is 0.02 lower on average."""
    answer = paired_t_test(ERRORS_A, ERRORS_B, CRITICAL)
    expect.close(answer, (2.828427, "B"), ("t", "better"), atol=1e-6)


@pytest.mark.exercise("paired_t_test")
@pytest.mark.parametrize("critical, better", [(CRITICAL, "A"), (4.604, "neither")])
def test_learners_swapped(critical, better):
    """The same learners in the other order, at the 5% and the 1% level."""
    answer = paired_t_test(ERRORS_B, ERRORS_A, critical)
    expect.close(answer, (-2.828427, better), ("t", "better"), atol=1e-6)


@pytest.mark.exercise("paired_t_test", edge="learners that agree on some or all folds")
def test_equal_learners():
    """The learners agree on every fold."""
    a, b = np.array([0.1, 0.3, 0.2]), np.array([0.1, 0.3, 0.2])
    expected = (0.0, "neither")
    expect.close(paired_t_test(a, b, 4.303), expected, ("t", "better"))


SOURCES = ("bias_squared", "variance", "noise", "error")


@pytest.mark.exercise("bias_variance_decomposition", homework="bd03-ex-bias-variance")
def test_one_input():
    """Three models predict 1, 2 and 6 where the truth is 2 and the labels are 1 and 3."""
    predictions, labels = np.array([[1.0], [2], [6]]), np.array([[1.0], [3]])
    answer = bias_variance_decomposition(predictions, np.array([2.0]), labels)
    expect.close(answer, tuple(np.array([[1], [14 / 3], [1], [20 / 3]])), SOURCES)


@pytest.mark.exercise("bias_variance_decomposition")
def test_lines_on_a_parabola():
    """Two straight lines fitted to a parabola, at five inputs."""
    x, truth = np.arange(-2.0, 3), np.array([4.0, 1, 0, 1, 4])
    predictions = np.array([[1, 1.5, 2, 2.5, 3], [3, 2.5, 2, 1.5, 1]])
    expected = (
        np.array([4.0, 1, 4, 1, 4]),
        np.array([1, 0.25, 0, 0.25, 1]),
        np.full(5, 2.25),
        np.array([7.25, 3.5, 6.25, 3.5, 7.25]),
    )
    answer = bias_variance_decomposition(predictions, truth, np.array([truth - 1.5, truth + 1.5]))
    plot.compare(
        answer,
        expected,
        lambda parts: [plot.curve(x, *pair) for pair in zip(parts, SOURCES, strict=True)],
        "The expected squared error and its three sources along the parabola",
        x="input",
        y="squared error",
    )
    expect.close(answer, expected, SOURCES)


@pytest.mark.exercise("bias_variance_decomposition")
def test_three_models_two_inputs():
    """Three models and four labels at each of two inputs."""
    predictions = np.array([[-0.7, -0.2], [2.9, 2], [-0.4, 3]])
    truth = np.array([1.0, -2])
    labels = np.array([[0.0, -2.5], [3, -1], [0.5, -4], [0.5, -0.5]])
    expected = ([0.16, 12.96], [2.66, 1.786667], [1.375, 1.875], [4.195, 16.621667])
    answer = bias_variance_decomposition(predictions, truth, labels)
    expect.close(answer, expected, ("bias_squared", "variance", "noise", "error"), atol=1e-6)


@pytest.mark.exercise("bias_variance_decomposition", edge="a single model or a single label")
def test_single_model():
    """A single model and a single label at each of three inputs."""
    predictions = np.array([[-0.2, -0.1, -0.8]])
    truth = np.array([1.0, -2, 0.5])
    labels = np.array([[1.0, -2, 0.5]])
    expected = ([1.44, 3.61, 1.69], [0, 0, 0], [0, 0, 0], [1.44, 3.61, 1.69])
    answer = bias_variance_decomposition(predictions, truth, labels)
    expect.close(answer, expected, ("bias_squared", "variance", "noise", "error"))


@pytest.mark.exercise("nested_cross_validation")
def test_tune_on_iris():
    """Choose among 1, 5 and 15 neighbours for the iris flowers, from their sepals alone."""
    X, y = datasets.iris()
    answer = nested_cross_validation(X[:, :2], y, np.arange(150) % 3, neighbours, [1, 5, 15])
    expect.close(answer, (np.array([5, 1, 15]), np.array([9, 15, 13]) / 50), ("chosen", "errors"))


@pytest.mark.exercise("nested_cross_validation")
def test_tune_on_wine():
    """Choose among 9, 3 and 1 neighbours for the wines, in four folds."""
    X, y = datasets.wine()
    answer = nested_cross_validation(np.log(X), y, np.arange(178) % 4, neighbours, [9, 3, 1])
    errors = np.array([0, 4, 0, 0]) / [45, 45, 44, 44]
    expect.close(answer, (np.array([1, 3, 3, 3]), errors), ("chosen", "errors"))


@pytest.mark.exercise("nested_cross_validation")
def test_tune_on_shuffled_folds():
    """Twelve samples in shuffled folds of 3, 5 and 4."""
    X = np.array(
        [[-2.6], [0.6], [0.5], [-1], [-1.2], [1.4], [1.1], [1.6], [-1.3], [0.1], [1.2], [0.7]]
    )
    y = np.array([1, 1, 1, 0, 2, 0, 0, 2, 0, 2, 0, 1])
    folds = np.array([0, 0, 2, 2, 0, 1, 1, 1, 1, 2, 1, 2])
    learner = neighbours
    settings = [3, 1, 5]
    expected = ([3, 5, 3], [0.666667, 1, 1])
    answer = nested_cross_validation(X, y, folds, learner, settings)
    expect.close(answer, expected, ("chosen", "errors"), atol=1e-6)


@pytest.mark.exercise("nested_cross_validation", edge="folds of very unequal sizes")
def test_tune_unequal_folds():
    """One fold is much larger than the others. Setting s always predicts class s."""

    def predict_setting(X_train, y_train, X_test, s):
        return np.full(len(X_test), s)

    y, folds = np.repeat([0, 1, 1, 1, 0], [7, 2, 1, 2, 1]), np.repeat([0, 1, 2, 3], [8, 1, 1, 3])
    answer = nested_cross_validation(np.zeros((13, 1)), y, folds, predict_setting, [1, 0])
    expect.close(answer, ([1, 0, 0, 0], [7 / 8, 1, 1, 2 / 3]), ("chosen", "errors"))


@pytest.mark.exercise("nested_cross_validation", edge="tied settings")
def test_tune_tied_settings():
    """The settings 6, 2 and 8 tie, so the first one listed is chosen."""

    def predict_parity(X_train, y_train, X_test, s):
        return np.full(len(X_test), s % 2)

    y, folds = np.array([0, 0, 1, 0, 0, 0, 0]), np.array([0, 1, 2, 0, 1, 2, 2])
    answer = nested_cross_validation(np.zeros((7, 1)), y, folds, predict_parity, [1, 6, 2, 8])
    expect.close(answer, ([6, 6, 6], [0, 0, 1 / 3]), ("chosen", "errors"))
