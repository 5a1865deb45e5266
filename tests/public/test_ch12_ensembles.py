"""Public cases of chapter 12."""

import numpy as np
import pytest

from exercises.ch12_ensembles import (
    adaboost_round,
    adaboost_staged_scores,
    adaboost_train,
    bagged_regression,
    bagging_or_boosting_question,
    best_regression_cut,
    boosting_trees_question,
    complexity_question,
    ensemble_vote,
    fit_regimes,
    forest_trees_question,
    gradient_boosted_fits,
    grow_regression_tree,
    majority_vote_error,
    out_of_bag_error,
    pseudo_residuals,
    random_forest,
    remedies_question,
    tuning_question,
    weighted_stump,
)
from grader import expect, plot
from tests.public import datasets
from tests.public.ch12_ensembles_data import smoother

pytestmark = pytest.mark.copy_arguments

# Ten points of two classes. No stump separates them, and no round of AdaBoost has a tie.
POINTS = np.c_[[1.0, 2, 3, 4, 5, 6, 7, 9, 11, 13], [6, 5, 9, 4, 1, 10, 7, 2, 8, 3]]
SIGNS = np.array([-1, -1, 1, -1, -1, 1, 1, -1, 1, 1])

# Eight samples that climb three steps.
STAIRS_X = np.arange(1.0, 9)[:, None]
STAIRS_Y = np.array([1.0, 2, 1, 7, 8, 12, 13, 12])


def check_letters(answer, letters):
    expect.that(answer and answer <= set(letters), f"Return a set of letters from {letters}.")


def check_letter(answer):
    expect.that(answer in ("A", "B"), 'Return "A" or "B".')


@pytest.mark.exercise("complexity_question", homework="ch12-hw1", weight=0)
def test_complexity_form():
    """The answer is a set of letters. Whether they are right is not shown here."""
    check_letters(complexity_question(), "ABCDEF")


@pytest.mark.exercise("remedies_question", homework="ch12-hw2", weight=0)
def test_remedies_form():
    """The answer is a set of letters. Whether they are right is not shown here."""
    check_letters(remedies_question(), "ABCDEFGH")


@pytest.mark.exercise("bagging_or_boosting_question", homework="ch12-hw3", weight=0)
def test_contrast_form():
    """The answer is a set of letters. Whether they are right is not shown here."""
    check_letters(bagging_or_boosting_question(), "ABCDEFG")


@pytest.mark.exercise("forest_trees_question", homework="ch12-hw5", weight=0)
def test_forest_trees_form():
    """The answer is one letter. Whether it is right is not shown here."""
    check_letter(forest_trees_question())


@pytest.mark.exercise("boosting_trees_question", homework="ch12-hw6", weight=0)
def test_boosting_trees_form():
    """The answer is one letter. Whether it is right is not shown here."""
    check_letter(boosting_trees_question())


@pytest.mark.exercise("tuning_question", homework="ch12-hw7", weight=0)
def test_tuning_form():
    """The answer is one letter. Whether it is right is not shown here."""
    check_letter(tuning_question())


@pytest.mark.exercise("fit_regimes", homework="ch12-hw2")
def test_u_shaped_curve():
    """The validation error falls until depth 3 and then rises."""
    answer = fit_regimes(np.arange(1, 6), np.array([0.4, 0.2, 0.1, 0.15, 0.3]))
    expect.equal(answer, ["under", "under", "best", "over", "over"], "regimes")


@pytest.mark.exercise("fit_regimes", edge="tied errors")
def test_tied_depths():
    """Depths 8 and 4 are equally good, and the models are not in order."""
    answer = fit_regimes(np.array([8, 1, 16, 4]), np.array([0.1, 0.5, 0.2, 0.1]))
    expect.equal(answer, ["over", "under", "over", "best"], "regimes")


@pytest.mark.exercise("fit_regimes")
def test_unordered_curves():
    """Three validation curves for five models in no particular order."""
    complexities = np.array([7, 2, 20, 11, 4])
    for validation_errors, expected in [
        (np.array([0.3, 0.1, 0.5, 0.2, 0.4]), ["over", "best", "over", "over", "over"]),
        (np.array([0.3, 0.2, 0.1, 0.4, 0.5]), ["under", "under", "best", "under", "under"]),
        (np.array([0.1, 0.3, 0.2, 0.4, 0.25]), ["best", "under", "over", "over", "under"]),
    ]:
        expect.equal(fit_regimes(complexities, validation_errors), expected, "regimes")


@pytest.mark.exercise("ensemble_vote")
def test_equal_votes():
    """Three members of equal weight vote on four queries."""
    predictions = np.array([[0, 1, 2, 2], [0, 2, 0, 2], [1, 1, 0, 0]])
    expect.equal(ensemble_vote(predictions, np.ones(3)), np.array([0, 1, 0, 2]), "classes")


@pytest.mark.exercise("ensemble_vote")
def test_heavy_member():
    """The first member outweighs any two of the others, but not all three."""
    predictions = np.array([[2, 0, 1], [0, 1, 3], [0, 1, 2], [1, 1, 0]])
    answer = ensemble_vote(predictions, np.array([2.5, 1, 1, 1]))
    expect.equal(answer, np.array([2, 1, 1]), "classes")


@pytest.mark.exercise("ensemble_vote")
def test_fractional_weights():
    """Five members with fractional weights, and classes that are not consecutive."""
    predictions = np.array(
        [
            [5, 2, 0, 2, 5, 0],
            [0, 5, 2, 5, 0, 0],
            [0, 0, 2, 0, 0, 0],
            [0, 5, 2, 0, 2, 5],
            [0, 5, 0, 5, 2, 5],
        ]
    )
    weights = np.array([0.4, 0.6, 0.7, 0.2, 0.7])
    expected = [0, 5, 2, 5, 0, 0]
    expect.equal(ensemble_vote(predictions, weights), expected, "classes")


@pytest.mark.exercise("majority_vote_error")
def test_five_members():
    """Five members that are each wrong 30% of the time."""
    expect.close(majority_vote_error(5, 0.3), 0.16308, "probability")


@pytest.mark.exercise("majority_vote_error", edge="an even number of members")
def test_four_members():
    """Four members that are each wrong 20% of the time can draw."""
    expect.close(majority_vote_error(4, 0.2), 0.104, "probability")


@pytest.mark.exercise("majority_vote_error", edge="an error of 0 or 1")
def test_certain_members():
    """Members that are always right, then always wrong."""
    for error, expected in [(0.0, 0.0), (1.0, 1.0)]:
        expect.close(majority_vote_error(7, error), expected, "probability")


@pytest.mark.exercise("majority_vote_error")
def test_ensemble_sizes():
    """Ensembles of 1, 2, 14, 151 and 200 members."""
    for n_members, expected in [
        (1, 0.46),
        (2, 0.46),
        (14, 0.384182),
        (151, 0.162001),
        (200, 0.128865),
    ]:
        expect.close(majority_vote_error(n_members, 0.46), expected, "probability", atol=1e-6)


@pytest.mark.exercise("bagged_regression")
def test_bagged_averages():
    """Each member predicts the mean of its bag: 2 and 7."""

    def average(X_train, y_train, queries):
        return np.full(len(queries), np.mean(y_train))

    y, bags = np.array([0.0, 6, 9]), np.array([[0, 0, 1], [2, 1, 1]])
    answer = bagged_regression(np.zeros((3, 1)), y, bags, average, np.zeros((1, 1)))
    expect.close(answer, (np.array([4.5]), np.array([6.25])), ("mean", "variance"))


@pytest.mark.exercise("bagged_regression")
def test_bagged_smoothers():
    """Three smoothers on six samples."""
    x, y = np.arange(6.0), np.array([0.0, 3, 1, 5, 4, 8])
    bags = np.array([[0, 0, 2, 3, 3, 5], [1, 1, 2, 4, 5, 5], [0, 1, 3, 4, 4, 4]])
    mean = np.array([1.207689, 2.042452, 2.605613, 4.104714, 4.986179, 6.415321])
    variance = np.array([1.467811, 0.7691, 0.696347, 0.385648, 0.462774, 2.830106])

    def layers(result):
        centre, spread = result[0], np.sqrt(np.abs(result[1]))
        bars = np.stack([np.c_[x, centre - spread], np.c_[x, centre + spread]], axis=1)
        return [
            plot.points(np.c_[x, y], "samples"),
            plot.curve(x, centre, "ensemble"),
            plot.segments(bars, "± 1 standard deviation"),
        ]

    answer = bagged_regression(x[:, None], y, bags, smoother, x[:, None])
    caption = "The bagged prediction, and how far the members disagree"
    plot.compare(answer, (mean, variance), layers, caption, x="x", y="y")
    expect.close(answer, (mean, variance), ("mean", "variance"), atol=1e-6)


@pytest.mark.exercise("bagged_regression")
def test_bagged_unsorted_bags():
    """Two features, and unsorted bags that are smaller than the data set."""
    X = np.array([[0.8, -2.8], [1.9, -0.8], [2.2, 2.8], [1.9, -0.3], [2.7, 0.7]])
    y = np.array([-0.1, -1.1, -2.9, 1.4, 1.4])
    bags = np.array([[4, 0, 4], [3, 1, 2]])
    learner = smoother
    queries = np.array([[-0.2, 1.9], [0.6, 2.2], [-2.9, -2.8]])
    expected = ([-0.033866, -0.386711, -0.052724], [1.678929, 2.973912, 0.048426])
    answer = bagged_regression(X, y, bags, learner, queries)
    expect.close(answer, expected, ("mean", "variance"), atol=1e-6)


@pytest.mark.exercise("out_of_bag_error", edge="a sample that is in every bag")
def test_three_bags():
    """Sample 0 is in every bag. Of the other four, the votes get sample 3 wrong."""
    bags = np.array([[0, 0, 1, 2, 2], [0, 1, 1, 3, 3], [0, 2, 2, 3, 4]])
    predictions = np.array([[0, 1, 1, 1, 1], [0, 1, 1, 0, 1], [0, 1, 1, 0, 1]])
    answer = out_of_bag_error(predictions, bags, np.array([0, 1, 1, 0, 1]))
    expect.close(answer, (0.25, 4), ("error", "n_scored"))


@pytest.mark.exercise("out_of_bag_error", edge="a tied vote")
def test_tied_bags():
    """Sample 2 gets one vote for class 2 and one for class 1, so class 1 wins."""
    bags = np.array([[0, 0, 1], [1, 1, 1], [2, 2, 0]])
    predictions = np.array([[0, 1, 2], [0, 1, 1], [0, 1, 2]])
    answer = out_of_bag_error(predictions, bags, np.array([0, 1, 2]))
    expect.close(answer, (1 / 3, 3), ("error", "n_scored"))


@pytest.mark.exercise("out_of_bag_error", edge="a tied vote")
def test_three_tied_classes():
    """Sample 0 is left out of three bags, whose members vote for classes 0, 2 and 1."""
    bags = np.array([[1, 1, 2], [1, 2, 2], [2, 2, 2], [0, 0, 1]])
    predictions = np.array([[0, 1, 2], [2, 1, 2], [1, 2, 2], [0, 1, 2]])
    answer = out_of_bag_error(predictions, bags, np.array([0, 1, 2]))
    expect.close(answer, (1 / 3, 3), ("error", "n_scored"))


@pytest.mark.exercise("out_of_bag_error")
def test_six_bags():
    """Six members, seven samples and bags of four."""
    predictions = np.array(
        [
            [0, 2, 0, 0, 1, 1, 0],
            [0, 1, 1, 0, 1, 1, 1],
            [0, 0, 2, 1, 2, 0, 2],
            [0, 0, 1, 2, 0, 1, 1],
            [1, 0, 1, 0, 2, 2, 0],
            [1, 1, 2, 0, 0, 0, 2],
        ]
    )
    bags = np.array(
        [[6, 6, 6, 0], [0, 6, 1, 4], [5, 4, 0, 5], [0, 2, 2, 0], [4, 4, 0, 2], [0, 6, 5, 5]]
    )
    y = np.array([1, 2, 2, 1, 0, 1, 0])
    expected = (0.333333, 6)
    answer = out_of_bag_error(predictions, bags, y)
    expect.close(answer, expected, ("error", "n_scored"), atol=1e-6)


@pytest.mark.exercise("adaboost_round", homework="ch12-hw4")
def test_first_round():
    """One mistake among five equal weights ends up with half of all the weight."""
    y, predictions = np.array([1, 1, -1, -1, 1]), np.array([1, 1, -1, 1, 1])
    answer = adaboost_round(np.full(5, 0.2), y, predictions)
    expected = 0.693147, np.array([0.125, 0.125, 0.125, 0.5, 0.125])
    expect.close(answer, expected, ("alpha", "new_weights"), atol=1e-6)


@pytest.mark.exercise("adaboost_round", homework="ch12-hw4")
def test_second_round():
    """The next learner is right about the heavy sample 3, and wrong about samples 0 and 4."""
    y, predictions = np.array([1, 1, -1, -1, 1]), np.array([-1, 1, -1, -1, -1])
    answer = adaboost_round(np.array([0.125, 0.125, 0.125, 0.5, 0.125]), y, predictions)
    expected = 0.549306, np.array([3, 1, 1, 4, 3]) / 12
    plot.compare(
        answer,
        expected,
        lambda result: [plot.bars(["0 (wrong)", "1", "2", "3", "4 (wrong)"], result[1], "weight")],
        "The weights after the round: the mistakes share half of the total",
        x="sample",
        y="new weight",
    )
    expect.close(answer, expected, ("alpha", "new_weights"), atol=1e-6)


@pytest.mark.exercise("adaboost_round", edge="an error above ½")
def test_round_below_chance():
    """A learner that is worse than chance."""
    weights = np.array([0.1, 0.35, 0.25, 0.3])
    y = np.array([1, -1, -1, 1])
    predictions = np.array([-1, 1, 1, 1])
    expected = (-0.423649, [0.071429, 0.25, 0.178571, 0.5])
    answer = adaboost_round(weights, y, predictions)
    expect.close(answer, expected, ("alpha", "new_weights"), atol=1e-6)


@pytest.mark.exercise("adaboost_round", edge="weights of 0")
def test_round_with_zero_weights():
    """Some samples have a weight of 0."""
    weights = np.array([0.0, 0.15, 0.5, 0, 0.35])
    y = np.array([1, -1, -1, 1, 1])
    predictions = np.array([-1, 1, -1, 1, 1])
    expected = (0.867301, [0, 0.5, 0.294118, 0, 0.205882])
    answer = adaboost_round(weights, y, predictions)
    expect.close(answer, expected, ("alpha", "new_weights"), atol=1e-6)


def stump_layers(stumps, names):
    layers = [plot.points(POINTS[sign == SIGNS], f"y = {sign:+}") for sign in (1, -1)]
    for (j, t, sign, *_), name in zip(stumps, names, strict=True):
        layers.append(plot.line(sign * np.eye(2)[j], -sign * t, name))
    return layers


STUMP = ("j", "t", "sign", "error")


@pytest.mark.exercise("weighted_stump")
def test_stump_with_equal_weights():
    """With equal weights, the best stump gets one of ten points wrong."""
    expect.close(weighted_stump(POINTS, SIGNS, np.full(10, 0.1)), (1, 6.5, 1, 0.1), STUMP)


@pytest.mark.exercise("weighted_stump")
def test_stump_with_a_heavy_point():
    """The labels are swapped, and the last point holds half of the weight."""
    answer = weighted_stump(POINTS, -SIGNS, np.r_[np.full(9, 1 / 18), 0.5])
    expect.close(answer, (0, 5.5, -1, 1 / 9), STUMP)


@pytest.mark.exercise("weighted_stump", edge="repeated feature values")
def test_stump_with_repeated_values():
    """Features with repeated, unevenly spaced values."""
    X = np.array([[1.0, 4], [1, 9], [9, 9], [4, 4], [1, 4], [1, 1], [1, 0], [1, 0]])
    y = np.array([1, 1, 1, -1, 1, -1, -1, 1])
    weights = np.array([0.4, 0.24, 0.04, 0.06, 0.02, 0.04, 0.06, 0.14])
    expected = (0, 2.5, -1, 0.14)
    expect.close(weighted_stump(X, y, weights), expected, ("j", "t", "sign", "error"))


@pytest.mark.exercise("weighted_stump", edge="a constant feature")
def test_stump_with_constant_feature():
    """A constant feature, and a rare class that no cut can isolate."""
    X = np.array([[2.0, 1], [2, 2], [2, 4], [2, 7], [2, 8]])
    weights = np.array([0.2, 0.25, 0.02, 0.23, 0.3])
    for y, expected in [
        (np.array([1, 1, -1, 1, 1]), (1, 1.5, 1, 0.22)),
        (np.array([-1, -1, 1, -1, -1]), (1, 1.5, -1, 0.22)),
    ]:
        expect.close(weighted_stump(X, y, weights), expected, ("j", "t", "sign", "error"))


@pytest.mark.exercise("adaboost_staged_scores")
def test_three_stumps():
    """Three stumps on two features."""
    X, stumps = np.array([[1.0, 4], [3, 0]]), [(0, 2.0, 1), (1, 1.0, 1), (0, 0.0, -1)]
    answer = adaboost_staged_scores(X, stumps, np.array([1, 0.75, 0.5]))
    expect.close(answer, np.array([[-1, 1], [-0.25, 0.25], [-0.75, -0.25]]), "scores")


@pytest.mark.exercise("adaboost_staged_scores", edge="a sample exactly on a threshold")
def test_sample_on_the_threshold():
    """The middle sample lies on both thresholds."""
    X, stumps = np.array([[1.0], [2], [3]]), [(0, 2.0, 1), (0, 2.0, -1)]
    answer = adaboost_staged_scores(X, stumps, np.array([2, 0.5]))
    expect.close(answer, np.array([[-2, -2, 2], [-1.5, -1.5, 1.5]]), "scores")


@pytest.mark.exercise("adaboost_train", homework="ch12-hw4")
def test_three_rounds():
    """Three rounds classify all ten points rightly."""
    expected = [(1, 6.5, 1), (0, 5.5, 1), (1, 2.5, 1)], np.array([1.098612, 1.039721, 1.134342])
    answer = adaboost_train(POINTS, SIGNS, 3)
    plot.compare(
        answer,
        expected,
        lambda model: stump_layers(
            model[0], [f"round {r}: vote {alpha:.2f}" for r, alpha in enumerate(model[1], 1)]
        ),
        "The stump of each round, with an arrow to the side that it calls +1",
        x="feature 0",
        y="feature 1",
        equal=True,
    )
    expect.close(answer, expected, ("stumps", "alphas"), atol=1e-6)


@pytest.mark.exercise("adaboost_train", edge="a stump that makes no mistake")
def test_separable_points():
    """One stump is enough."""
    answer = adaboost_train(np.array([[1.0], [2], [5]]), np.array([1, 1, -1]), 4)
    expect.close(answer, ([(0, 3.5, -1)], np.ones(1)), ("stumps", "alphas"))


@pytest.mark.exercise("adaboost_train", edge="an ensemble that is perfect before the last round")
def test_rounds_after_perfect_fit():
    """Boosting continues after the ensemble classifies every sample correctly."""
    X, y = POINTS, SIGNS
    expected = (
        [(1, 6.5, 1), (0, 5.5, 1), (1, 2.5, 1), (1, 6.5, 1), (0, 10.0, 1)],
        [1.098612, 1.039721, 1.134342, 0.847298, 1.087376],
    )
    expect.close(adaboost_train(X, y, 5), expected, ("stumps", "alphas"), atol=1e-6)


@pytest.mark.exercise("adaboost_train", edge="repeated feature values")
def test_rounds_with_repeated_values():
    """Three rounds on features with repeated values."""
    X = np.array([[4.0, 9], [9, 9], [9, 1], [1, 0], [0, 9], [4, 9], [1, 1], [1, 1], [1, 0]])
    y = np.array([1, 1, 1, -1, -1, 1, -1, 1, -1])
    expected = ([(0, 2.5, 1), (1, 0.5, 1), (0, 2.5, 1)], [1.039721, 0.972955, 0.458145])
    expect.close(adaboost_train(X, y, 3), expected, ("stumps", "alphas"), atol=1e-6)


def check_cut(answer, expected):
    expect.that(answer is not None, "You returned None, but some feature is not constant.")
    expect.close(answer, expected, ("j", "t", "error"))


@pytest.mark.exercise("best_regression_cut")
def test_cut_of_the_stairs():
    """Eight samples that climb three steps."""
    check_cut(best_regression_cut(STAIRS_X, STAIRS_Y), (0, 3.5, 448 / 15))


@pytest.mark.exercise("best_regression_cut", edge="repeated feature values")
def test_cut_of_two_features():
    """The second feature is the better one, and its values repeat."""
    X = np.array([[1.0, 6], [2, 0], [3, 6], [4, 0], [5, 2]])
    check_cut(best_regression_cut(X, np.array([9.0, 1, 7, 3, 2])), (1, 4.0, 4.0))


@pytest.mark.exercise("best_regression_cut", edge="a constant feature")
def test_cut_with_constant_features():
    """One feature is constant, then both are."""
    y = np.array([1.0, 6.5, 2.0])
    check_cut(best_regression_cut(np.array([[3.0, 1], [3, 8], [3, 2]]), y), (1, 5.0, 0.5))
    answer = best_regression_cut(np.array([[3.0, 1], [3, 1], [3, 1]]), y)
    expect.that(answer is None, "Every feature is constant, so the answer should be None.")


def split(feature, threshold, left, right):
    return {"feature": feature, "threshold": threshold, "left": left, "right": right}


def step_outline(tree, low, high):
    """The corners of the step function of a tree on one feature, from low to high."""
    if "value" in tree:
        return [(low, tree["value"]), (high, tree["value"])]
    t = tree["threshold"]
    return step_outline(tree["left"], low, t) + step_outline(tree["right"], t, high)


@pytest.mark.exercise("grow_regression_tree", edge="min_leaf above 1")
def test_tree_of_the_stairs():
    """With at least two samples a leaf, the tree finds the three steps."""
    expected = split(0, 3.5, {"value": 4 / 3}, split(0, 5.5, {"value": 7.5}, {"value": 37 / 3}))
    answer = grow_regression_tree(STAIRS_X, STAIRS_Y, 3, 2)
    plot.compare(
        answer,
        expected,
        lambda tree: [
            plot.points(np.c_[STAIRS_X, STAIRS_Y], "samples"),
            plot.curve(*np.transpose(step_outline(tree, 0.5, 8.5)), "tree"),
        ],
        "The tree's prediction, with one step for each leaf",
        x="x",
        y="y",
    )
    expect.close(answer, expected, "tree")


@pytest.mark.exercise("grow_regression_tree")
def test_tree_of_depth_one():
    """A depth of 1 allows one cut."""
    expected = split(0, 3.5, {"value": 4 / 3}, {"value": 10.4})
    expect.close(grow_regression_tree(STAIRS_X, STAIRS_Y, 1), expected, "tree")


@pytest.mark.exercise("grow_regression_tree", edge="min_leaf above 1")
def test_tree_with_an_outlier():
    """Five samples, the last far above the rest, with a depth of 1 and min_leaf = 2."""
    X, y = np.array([[1.0], [2], [3], [4], [5]]), np.array([0.0, 1, 2, 3, 20])
    expected = split(0, 3.5, {"value": 1.0}, {"value": 11.5})
    expect.close(grow_regression_tree(X, y, 1, 2), expected, "tree")


@pytest.mark.exercise("grow_regression_tree")
def test_tree_of_two_features():
    """Seven samples of two features, with max_depth = 3."""
    X = np.array([[5.0, 0], [9, 4], [6, 0], [3, 2], [5, 6], [4, 9], [3, 2]])
    y = np.array([-2.3, 1.9, -1.7, 3, -2.4, 2.8, -1.9])
    expected = {
        "feature": 1,
        "threshold": 1.0,
        "left": {"feature": 0, "threshold": 5.5, "left": {"value": -2.3}, "right": {"value": -1.7}},
        "right": {
            "feature": 1,
            "threshold": 7.5,
            "left": {
                "feature": 1,
                "threshold": 5.0,
                "left": {"value": 1.0},
                "right": {"value": -2.4},
            },
            "right": {"value": 2.8},
        },
    }
    expect.close(grow_regression_tree(X, y, 3), expected, "tree")


@pytest.mark.exercise("grow_regression_tree", edge="a node that cannot or need not be split")
def test_tree_with_early_leaves():
    """Equal targets and equal samples both end in a leaf, as does max_depth = 0."""
    X, y = np.array([[1.0], [2], [3], [7], [7]]), np.array([4.0, 4, 4, -1, -2])
    for max_depth, expected in [
        (4, {"feature": 0, "threshold": 5.0, "left": {"value": 4.0}, "right": {"value": -1.5}}),
        (0, {"value": 1.8}),
    ]:
        expect.close(grow_regression_tree(X, y, max_depth), expected, "tree")


@pytest.mark.exercise("grow_regression_tree", edge="a split that gains nothing")
def test_tree_without_gain():
    """The only allowed cut does not lower the error."""
    X, y = np.array([[1.0], [4], [1], [4]]), np.array([0.0, 1, 6, 5])
    expected = {"feature": 0, "threshold": 2.5, "left": {"value": 3.0}, "right": {"value": 3.0}}
    expect.close(grow_regression_tree(X, y, 2), expected, "tree")


@pytest.mark.exercise("pseudo_residuals")
@pytest.mark.parametrize(
    "loss, expected",
    [
        ("squared", [-1, -1.5, 0]),
        ("absolute", [-1, -1, 0]),
        ("exponential", [0.135335, -1.648721, -0.367879]),
        ("logistic", [0.119203, -0.622459, -0.268941]),
    ],
)
def test_four_losses(loss, expected):
    """The same three samples under each loss."""
    answer = pseudo_residuals(np.array([1.0, -1, -1]), np.array([2, 0.5, -1]), loss)
    expect.close(answer, np.array(expected, float), "residuals", atol=1e-6)


@pytest.mark.exercise("pseudo_residuals")
def test_residuals_of_real_targets():
    """Real targets above, below and equal to their scores, under both regression losses."""
    y, scores = np.array([2.5, -0.4, 1.2, -3]), np.array([0.7, 1.1, 1.2, -3.5])
    for loss, expected in [("squared", [1.8, -1.5, 0, 0.5]), ("absolute", [1, -1, 0, 1])]:
        expect.close(pseudo_residuals(y, scores, loss), expected, "residuals")


@pytest.mark.exercise("pseudo_residuals", edge="very large scores")
def test_residuals_of_large_scores():
    """Scores in the thousands under the logistic loss."""
    y, scores = np.array([1.0, 1, -1, -1, 1]), np.array([2000.0, -1500, 1200, -3000, 0.5])
    expected = [0, 1, -1, 0, 0.377541]
    expect.close(pseudo_residuals(y, scores, "logistic"), expected, "residuals", atol=1e-6)


@pytest.mark.exercise("gradient_boosted_fits")
def test_boosting_the_stairs():
    """Three rounds at the rate 0.5 bring the fit towards the three steps."""
    levels = [
        [7, 7, 7, 7],
        [4.166667, 8.7, 8.7, 8.7],
        [3.076667, 7.61, 7.61, 10.516667],
        [2.346667, 6.88, 8.34, 11.246667],
    ]
    expected = np.repeat(levels, [3, 1, 1, 3], axis=1)
    answer = gradient_boosted_fits(STAIRS_X, STAIRS_Y, 3, 0.5)
    plot.compare(
        answer,
        expected,
        lambda fits: [
            plot.points(np.c_[STAIRS_X, STAIRS_Y], "samples"),
            *(plot.curve(STAIRS_X[:, 0], fit, f"round {m}") for m, fit in enumerate(fits)),
        ],
        "The fit at the start and after each round of boosting",
        x="x",
        y="y",
    )
    expect.close(answer, expected, "fits", atol=1e-6)


@pytest.mark.exercise("gradient_boosted_fits")
def test_boosting_two_features():
    """y is 6·x0 + 2·x1, so at the rate 1 two rounds fit it exactly."""
    X, y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0.0, 2, 6, 8])
    expected = np.array([[4.0, 4, 4, 4], [1, 1, 7, 7], [0, 2, 6, 8]])
    expect.close(gradient_boosted_fits(X, y, 2, 1.0), expected, "fits")


@pytest.mark.exercise("gradient_boosted_fits", edge="integer targets")
def test_boosting_integer_targets():
    """Integer targets whose mean is not an integer."""
    X, y = np.array([[3.0], [1], [4.5], [2], [7]]), np.array([2, 1, 9, 4, 7])
    for rounds, expected in [
        (
            2,
            [
                [4.6, 4.6, 4.6, 4.6, 4.6],
                [3.92, 3.92, 5.62, 3.92, 5.62],
                [3.444, 3.444, 6.334, 3.444, 6.334],
            ],
        ),
        (0, [[4.6, 4.6, 4.6, 4.6, 4.6]]),
    ]:
        expect.close(gradient_boosted_fits(X, y, rounds, 0.3), expected, "fits")


@pytest.mark.exercise("gradient_boosted_fits", edge="repeated feature values")
def test_boosting_repeated_values():
    """Features with repeated values, one of them constant."""
    X = np.array([[1.0, 0, 0], [1, 0, 0], [1, 0, 0], [1, 1, 4], [1, 0, 0], [1, 0, 4]])
    y = np.array([-1.8, -2.6, 0.1, 2.3, 0.7, 1.9])
    expected = [
        [0.1, 0.1, 0.1, 0.1, 0.1, 0.1],
        [-0.5, -0.5, -0.5, 1.3, -0.5, 1.3],
        [-0.74, -0.74, -0.74, 1.78, -0.74, 1.78],
        [-0.8024, -0.8024, -0.8024, 2.092, -0.8024, 1.7176],
    ]
    expect.close(gradient_boosted_fits(X, y, 3, 0.6), expected, "fits")


@pytest.mark.exercise("random_forest")
def test_forest_of_irises():
    """Five trees learn from 50 flowers' petals, and get at least 85% of the other 100 right."""
    X, y = datasets.iris()
    X, train = X[:, 2:], np.arange(150) % 3 == 0
    # Fixed stand-ins for random draws.
    bags = np.array([(np.arange(40) ** 2 * t + np.arange(40) * 7) % 50 for t in range(1, 6)])
    offers = (np.arange(35) // 2 % 2).reshape(5, 7, 1)
    xs, ys = np.linspace(0.8, 7.1, 36), np.linspace(0, 2.7, 28)
    queries = np.vstack([X[~train], np.stack(np.meshgrid(xs, ys), axis=2).reshape(-1, 2)])
    answer = random_forest(X[train], y[train], bags, offers, queries)
    plot.compare(
        answer,
        None,
        lambda forest: [
            plot.regions(
                xs,
                ys,
                forest[1][100:].argmax(axis=1).reshape(len(ys), len(xs)),
                {c: f"voted class {c}" for c in range(3)},
            ),
            plot.points(X[~train], "class", groups=y[~train]),
        ],
        "The forest's regions, and the flowers that it was not trained on",
        x="petal length (cm)",
        y="petal width (cm)",
    )
    shares = expect.array(answer[1], (len(queries), 3), "shares")
    expect.close(shares.sum(axis=1), np.ones(len(queries)), "the sum of each row of shares")
    right = np.sum(shares[:100].argmax(axis=1) == y[~train])
    expect.that(right >= 85, f"Your forest gets only {right} of the 100 flowers right.")


@pytest.mark.exercise("random_forest")
def test_two_small_trees():
    """Two trees on five samples, with one feature on offer at each node."""
    X, y = np.array([[1.0, 2], [2, 8], [4, 1], [6, 7], [8, 9]]), np.array([0, 0, 1, 2, 2])
    bags = np.array([[0, 1, 1, 2, 3], [2, 2, 2, 0, 4]])
    offers = np.array([[[0], [0], [1]], [[1], [1], [0]]])
    zero, one, two = ({"label": c} for c in range(3))
    trees = [
        split(0, 3.0, zero, split(1, 4.0, one, two)),
        split(1, 1.5, one, split(0, 4.5, zero, two)),
    ]
    shares = np.array([[1, 0, 0], [0, 0.5, 0.5], [0.5, 0, 0.5]])
    answer = random_forest(X, y, bags, offers, np.array([[0.0, 5], [7, 3], [4, 6]]))
    expect.close(answer, (trees, shares), ("trees", "shares"))


@pytest.mark.exercise("random_forest")
def test_bag_of_seven():
    """One tree with a single test, on a bag of seven draws from five samples."""
    X, y = np.array([[0.0], [2], [4], [6], [8]]), np.array([0, 0, 1, 0, 1])
    bags, offers = np.array([[3, 0, 1, 3, 2, 4, 3]]), np.zeros((1, 1, 1), int)
    trees = [split(0, 7.0, {"label": 0}, {"label": 1})]
    shares = np.array([[1.0, 0], [1, 0], [0, 1]])
    answer = random_forest(X, y, bags, offers, np.array([[1.0], [5], [9]]))
    expect.close(answer, (trees, shares), ("trees", "shares"))


@pytest.mark.exercise("random_forest")
def test_tree_of_depth_three():
    """One tree of depth 3, in which each node is offered two of three features."""
    X = np.array(
        [
            [9.0, 5, 0],
            [3, 9, 7],
            [1, 2, 4],
            [4, 9, 0],
            [1, 5, 5],
            [5, 8, 8],
            [7, 9, 7],
            [9, 0, 1],
            [7, 9, 2],
            [6, 4, 1],
        ]
    )
    y = np.array([2, 0, 2, 1, 1, 0, 2, 1, 1, 0])
    bags = np.array([[8, 0, 6, 7, 2, 8, 3, 0, 8, 4, 9]])
    offers = np.array([[[2, 1], [1, 0], [0, 2], [1, 0], [2, 1], [0, 1], [2, 0]]])
    queries = np.array([[1.25, 3.25, 0.25], [6.25, 1.25, 3.25], [6.25, 7.25, 7.25]])
    expected = (
        [
            {
                "feature": 1,
                "threshold": 7.0,
                "left": {
                    "feature": 1,
                    "threshold": 1.0,
                    "left": {"label": 1},
                    "right": {
                        "feature": 2,
                        "threshold": 4.5,
                        "left": {"label": 2},
                        "right": {"label": 1},
                    },
                },
                "right": {
                    "feature": 2,
                    "threshold": 4.5,
                    "left": {"label": 1},
                    "right": {"label": 2},
                },
            }
        ],
        [[0, 0, 1], [0, 0, 1], [0, 0, 1]],
    )
    expect.close(random_forest(X, y, bags, offers, queries), expected, ("trees", "shares"))


@pytest.mark.exercise("random_forest", edge="a bag that lacks a class")
def test_bags_that_lack_classes():
    """No bag holds the last class, and one bag holds a single class."""
    X = np.array([[0.0], [2], [5], [9]])
    y = np.array([1, 0, 1, 2])
    bags = np.array([[0, 1, 0], [2, 0, 2]])
    offers = np.array([[[0]], [[0]]])
    queries = np.array([[0.5], [8]])
    expected = (
        [
            {"feature": 0, "threshold": 1.0, "left": {"label": 1}, "right": {"label": 0}},
            {"label": 1},
        ],
        [[0, 1, 0], [0.5, 0.5, 0]],
    )
    expect.close(random_forest(X, y, bags, offers, queries), expected, ("trees", "shares"))


@pytest.mark.exercise("random_forest", edge="constant features, ties, or queries on a threshold")
def test_query_on_threshold():
    """A query exactly on a threshold, and a node whose only feature is constant."""
    X = np.array([[0.0, 3], [2, 3], [6, 3]])
    y = np.array([0, 1, 1])
    bags = np.array([[0, 1, 2], [0, 1, 2]])
    offers = np.array([[[0]], [[1]]])
    queries = np.array([[1.0, 3], [1.5, 3], [0, 0]])
    expected = (
        [
            {"feature": 0, "threshold": 1.0, "left": {"label": 0}, "right": {"label": 1}},
            {"label": 1},
        ],
        [[0.5, 0.5], [0, 1], [0.5, 0.5]],
    )
    expect.close(random_forest(X, y, bags, offers, queries), expected, ("trees", "shares"))
