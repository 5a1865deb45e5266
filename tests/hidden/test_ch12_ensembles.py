"""Hidden cases of chapter 12."""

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
from grader import case_rng, expect, memoize
from reference import ch12_ensembles as reference
from tests.hidden.variation import blobs, distribution
from tests.public import datasets
from tests.public.ch12_ensembles_data import smoother

pytestmark = pytest.mark.copy_arguments

REPEATS = "repeated feature values"
CONSTANT = "a constant feature"
NO_GAIN = "a split that gains nothing"
CORNERS = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])


def agree(solution, names, *arguments):
    """Compare with the reference, where the mathematics leaves only one answer."""
    expect.close(solution(*arguments), getattr(reference, solution.__name__)(*arguments), names)


def check_key(question):
    # A comparison would print the key.
    key = getattr(reference, question.__name__)()
    expect.that(question() == key, "That is not the right choice.")


@pytest.mark.exercise("complexity_question")
def test_complexity_key():
    """The choice of statements."""
    check_key(complexity_question)


@pytest.mark.exercise("remedies_question")
def test_remedies_key():
    """The choice of advice."""
    check_key(remedies_question)


@pytest.mark.exercise("tuning_question")
def test_tuning_key():
    """The choice of method."""
    check_key(tuning_question)


@pytest.mark.exercise("bagging_or_boosting_question")
def test_contrast_key():
    """The choice of statements."""
    check_key(bagging_or_boosting_question)


@pytest.mark.exercise("boosting_trees_question")
def test_boosting_trees_key():
    """The choice of tree."""
    check_key(boosting_trees_question)


@pytest.mark.exercise("forest_trees_question")
def test_forest_trees_key():
    """The choice of tree."""
    check_key(forest_trees_question)


@pytest.mark.exercise("fit_regimes")
@pytest.mark.parametrize("k", [1, 4, 7, 12])
def test_fresh_curves(k):
    """Random validation curves, with the models in any order."""
    rng = case_rng()
    for size in (k, k + 1, k + 2):
        complexities = rng.choice(np.arange(1, 40), size, replace=False)
        agree(fit_regimes, "regimes", complexities, rng.uniform(0.05, 0.5, size))


@pytest.mark.exercise("fit_regimes", edge="tied errors")
@pytest.mark.parametrize("k", [6, 9])
def test_flat_curves(k):
    """Several models share the lowest error."""
    rng = case_rng()
    complexities, errors = np.cumsum(rng.integers(1, 4, k)), rng.uniform(0.2, 0.5, k)
    errors[rng.choice(np.arange(1, k), 3, replace=False)] = 0.125
    agree(fit_regimes, "regimes", complexities, errors)
    agree(fit_regimes, "regimes", complexities[::-1], errors[::-1])


def check_vote(predictions, weights):
    winners = expect.array(ensemble_vote(predictions, weights), predictions.shape[1:], "classes")
    best = reference.ensemble_vote(predictions, weights)
    short = weights @ (predictions == winners) < weights @ (predictions == best) - 1e-9
    expect.that(not short.any(), "For some query, another class has more support than yours.")


@pytest.mark.exercise("ensemble_vote")
@pytest.mark.parametrize("t, q, m", [(1, 9, 4), (4, 40, 2), (5, 30, 3), (12, 12, 4), (9, 25, 7)])
def test_fresh_votes(t, q, m):
    """Random members with unequal weights."""
    rng = case_rng()
    check_vote(rng.integers(m, size=(t, q)), rng.exponential(size=t) + 0.05)


@pytest.mark.exercise("ensemble_vote", edge="tied classes")
def test_tied_votes():
    """Equal weights, so that many votes are tied."""
    check_vote(case_rng().choice([0, 2, 5], (4, 30)), np.full(4, 0.25))


@pytest.mark.exercise("majority_vote_error")
@pytest.mark.parametrize("t", [1, 7, 25, 151])
def test_odd_committees(t):
    """An odd number of members, better and worse than chance."""
    rng = case_rng()
    for error in (rng.uniform(0.4, 0.48), rng.uniform(0.52, 0.6)):
        agree(majority_vote_error, "probability", t, error)


@pytest.mark.exercise("majority_vote_error", edge="an even number of members")
@pytest.mark.parametrize("t", [2, 14, 200])
def test_even_committees(t):
    """Votes that can be drawn."""
    rng = case_rng()
    for error in (rng.uniform(0.4, 0.48), rng.uniform(0.52, 0.6)):
        agree(majority_vote_error, "probability", t, error)


@pytest.mark.exercise("majority_vote_error", edge="an error of 0 or 1")
def test_certain_members():
    """Members that are always right, or always wrong."""
    for error in (0.0, 1.0):
        agree(majority_vote_error, "probability", int(case_rng().integers(3, 30)), error)


def regression_data(rng, n, d):
    X = rng.uniform(-3, 3, (n, d))
    return X, np.sin(X @ rng.normal(size=d)) * 3 + rng.normal(size=n) + rng.uniform(2, 5)


@pytest.mark.exercise("bagged_regression")
@pytest.mark.parametrize(
    "n, d, t, b, q",
    [
        (12, 1, 3, 12, 7),
        (20, 2, 6, 20, 6),
        (30, 3, 9, 14, 4),
        (8, 2, 4, 15, 1),
        (25, 1, 12, 25, 10),
        (10, 2, 1, 10, 5),
    ],
)
def test_fresh_bags(n, d, t, b, q):
    """Random data, bags and queries of several sizes."""
    rng = case_rng()
    X, y = regression_data(rng, n, d)
    bags, queries = rng.integers(n, size=(t, b)), rng.uniform(-3, 3, (q, d))
    agree(bagged_regression, ("mean", "variance"), X, y, bags, smoother, queries)


def check_out_of_bag(rng, t, b, n, m, always_in=0):
    y, bags = rng.integers(m, size=n), rng.integers(n, size=(t, b))
    bags[:, :always_in] = rng.choice(n, always_in, replace=False)
    predictions = np.where(rng.random((t, n)) < 0.2, y, rng.integers(m, size=(t, n)))
    np.put_along_axis(predictions, bags, y[bags], axis=1)  # as deep trees would
    agree(out_of_bag_error, ("error", "n_scored"), predictions, bags, y)


@pytest.mark.exercise("out_of_bag_error")
@pytest.mark.parametrize("t, b, n, m", [(7, 40, 40, 2), (15, 30, 55, 3), (24, 24, 24, 4)])
def test_fresh_out_of_bag(t, b, n, m):
    """Members that are right about their own bags, and often wrong elsewhere."""
    check_out_of_bag(case_rng(), t, b, n, m)


@pytest.mark.exercise("out_of_bag_error", edge="a sample that is in every bag")
@pytest.mark.parametrize("t", [1, 8])
def test_samples_in_every_bag(t):
    """Some samples are in every bag."""
    check_out_of_bag(case_rng(), t, 30, 37, 3, always_in=6)


@pytest.mark.exercise("out_of_bag_error", edge="a tied vote")
def test_tied_out_of_bag():
    """Two members that always disagree."""
    rng = case_rng()
    y = rng.integers(1, 3, 23)
    other = y + np.where(np.arange(23) < 18, rng.integers(1, 3, 23), -1)
    predictions = rng.permuted([y, other], axis=0)
    bags = np.array([[0, 1, 2, 2], [2, 1, 0, 0]]) + rng.integers(10)
    agree(out_of_bag_error, ("error", "n_scored"), predictions, bags, y)


def check_round(rng, weights, n_wrong):
    y = rng.choice([-1, 1], len(weights))
    predictions = y * rng.permutation(np.repeat([-1, 1], [n_wrong, len(y) - n_wrong]))
    agree(adaboost_round, ("alpha", "new_weights"), weights, y, predictions)


@pytest.mark.exercise("adaboost_round")
@pytest.mark.parametrize("n, n_wrong", [(8, 1), (15, 3), (40, 9), (101, 30)])
def test_fresh_rounds(n, n_wrong):
    """Random, unequal weights."""
    rng = case_rng()
    check_round(rng, distribution(rng, n), n_wrong)


@pytest.mark.exercise("adaboost_round", edge="an error above ½")
def test_poor_learner():
    """A learner that is worse than chance."""
    rng = case_rng()
    check_round(rng, distribution(rng, 17), 15)


@pytest.mark.exercise("adaboost_round", edge="weights of 0")
def test_weightless_samples():
    """Some samples have no weight."""
    rng = case_rng()
    check_round(rng, rng.permutation(np.r_[0, 0, distribution(rng, 12)]), 4)


def middles(column):
    values = np.unique(column)
    return (values[:-1] + values[1:]) / 2


def left_of(X, j, t, name):
    """Check that (j, t) is a candidate cut of X, and return the mask of its left side."""
    j = int(expect.array([j], (1,), f"the feature of {name}", below=X.shape[1])[0])
    t = expect.array([t], (1,), f"the threshold of {name}")[0]
    expect.that(
        np.isclose(t, middles(X[:, j]), rtol=1e-9, atol=1e-9).any(),
        f"The threshold of {name} is not midway between two neighbouring distinct values.",
    )
    return X[:, j] <= t


def check_stump(stump, X, y, weights, name):
    """Check that a stump is as good as any, and return its predictions and its error."""
    j, t, sign = stump
    expect.that(sign in (-1, 1), f"The sign of {name} must be -1 or +1.")
    predictions = np.where(left_of(X, j, t, name), -sign, sign)
    error = weights[predictions != y].sum()
    best = reference.weighted_stump(X, y, weights)[3]
    expect.optimal(error, best, f"the weighted error of {name}")
    return predictions, error


def two_classes(rng, n, d):
    """Overlapping classes that no stump separates."""
    X, y = blobs(rng, (n // 3, n - n // 3), d, spread=0.7)
    low, high = np.flatnonzero(y == 0)[0], np.flatnonzero(y == 1)[:2]
    X[low] = X[high].mean(axis=0)
    return X, 2 * y - 1


def check_best_stump(X, y, weights):
    *stump, error = weighted_stump(X, y, weights)
    expect.close(error, check_stump(stump, X, y, weights, "your stump")[1], "error")


@pytest.mark.exercise("weighted_stump")
@pytest.mark.parametrize("n, d", [(12, 1), (20, 3), (45, 2), (9, 12)])
def test_fresh_stumps(n, d):
    """Random samples with unequal weights, also with the labels swapped."""
    rng = case_rng()
    X, y = two_classes(rng, n, d)
    for flip in (1, -1):
        check_best_stump(X, flip * y, distribution(rng, n))


@pytest.mark.exercise("weighted_stump", edge=REPEATS)
def test_stumps_with_repeats():
    """Features with only a few distinct values."""
    rng = case_rng()
    for _ in range(3):
        X = rng.permuted(np.tile(np.arange(30.0)[:, None] % 3, 2), axis=0) + rng.integers(9)
        check_best_stump(X, rng.choice([-1, 1], 30), distribution(rng, 30))


@pytest.mark.exercise("weighted_stump", edge=CONSTANT)
def test_stump_must_cut():
    """A constant feature, and a rare class that no cut can pick out."""
    rng = case_rng()
    X = np.c_[np.full(9, 2.0), np.sort(rng.normal(size=9))]
    for flip in (1, -1):
        weights = np.insert(distribution(rng, 8) * 0.99, 4, 0.01)
        check_best_stump(X, flip * np.where(np.arange(9) == 4, -1, 1), weights)


def fresh_stumps(rng, thresholds, d):
    signs = rng.permutation(np.resize([-1, 1], len(thresholds))).tolist()
    return [(int(rng.integers(d)), t, sign) for t, sign in zip(thresholds, signs, strict=True)]


@pytest.mark.exercise("adaboost_staged_scores")
@pytest.mark.parametrize("n, d, t", [(6, 2, 1), (5, 3, 5), (20, 1, 4), (1, 4, 7), (14, 5, 12)])
def test_fresh_scores(n, d, t):
    """Random stumps, votes and samples."""
    rng = case_rng()
    stumps = fresh_stumps(rng, rng.normal(size=t).tolist(), d)
    agree(adaboost_staged_scores, "scores", rng.normal(size=(n, d)), stumps, rng.uniform(0.1, 2, t))


@pytest.mark.exercise("adaboost_staged_scores", edge="a sample exactly on a threshold")
def test_scores_on_thresholds():
    """Samples that lie on the thresholds."""
    rng = case_rng()
    X = rng.permuted(np.tile(np.arange(8.0)[:, None] % 4, 3), axis=0)
    stumps = fresh_stumps(rng, [1.0, 2.0, 0.0, 2.0], 3)
    agree(adaboost_staged_scores, "scores", X, stumps, rng.uniform(0.1, 2, 4))


def check_boosting(X, y, rounds):
    """Replay the student's own stumps, since a tie may send them along another path."""
    stumps, alphas = adaboost_train(X, y, rounds)
    expect.equal(len(stumps), rounds, "the number of stumps")
    expect.array(alphas, (rounds,), "alphas")
    weights = np.full(len(y), 1 / len(y))
    for r, stump in enumerate(stumps):
        predictions, _ = check_stump(stump, X, y, weights, f"stumps[{r}]")
        alpha, weights = reference.adaboost_round(weights, y, predictions)
        expect.close(alphas[r], alpha, f"alphas[{r}]")


@pytest.mark.exercise("adaboost_train")
@pytest.mark.parametrize("n, d, rounds", [(15, 1, 4), (30, 2, 8), (21, 4, 6), (25, 3, 1)])
def test_fresh_boosting(n, d, rounds):
    """Random, overlapping classes."""
    check_boosting(*two_classes(case_rng(), n, d), rounds)


@pytest.mark.exercise("adaboost_train", edge=REPEATS)
def test_boosting_with_repeats():
    """Iris samples with repeated feature values."""
    X, y = datasets.iris()
    rows = case_rng().choice(150, 45, replace=False)
    check_boosting(X[rows, 1:], np.where(y[rows] == 1, 1, -1), 5)


@pytest.mark.exercise("adaboost_train", edge="an ensemble that is perfect before the last round")
def test_boosting_goes_on():
    """A few stumps are enough to classify every sample."""
    X = np.sort(case_rng().normal(size=(10, 1)), axis=0)
    # Every stump gives the two ends opposite signs, so their labels must differ too.
    check_boosting(X, np.repeat([1, -1, 1, -1], [3, 3, 3, 1]), 7)


@pytest.mark.exercise("adaboost_train", edge="a stump that makes no mistake")
def test_perfect_stump():
    """One stump separates the classes."""
    rng = case_rng()
    X = rng.normal(size=(14, 3))
    y = np.where(X[:, 1] > np.sort(X[:, 1])[4], -1, 1)
    stumps, alphas = adaboost_train(X, y, 5)
    expect.equal(len(stumps), 1, "the number of stumps")
    check_stump(stumps[0], X, y, np.full(14, 1 / 14), "stumps[0]")
    expect.close(alphas, np.ones(1), "alphas")


def squared_error(y):
    return len(y) * y.var()


def gini_cost(y):
    return len(y) - np.sum(np.bincount(y) ** 2) / len(y)


@memoize
def least_cost(X, y, criterion, min_leaf=1):
    """The cost of the best allowed cut, by trying them all. None if there is no such cut."""
    cost = {"squared": squared_error, "gini": gini_cost}[criterion]
    sides = [column <= t for column in X.T for t in middles(column)]
    allowed = [left for left in sides if min_leaf <= left.sum() <= len(y) - min_leaf]
    return min((cost(y[left]) + cost(y[~left]) for left in allowed), default=None)


def check_cut(X, y):
    answer, best = best_regression_cut(X, y), reference.best_regression_cut(X, y)
    if best is None:
        expect.that(answer is None, "Every feature is constant, so the answer is None.")
        return
    expect.that(answer is not None, "You returned None, but some feature is not constant.")
    left = left_of(X, *answer[:2], "your cut")
    error = squared_error(y[left]) + squared_error(y[~left])
    expect.optimal(error, best[2], "the error of your cut")
    expect.close(answer[2], error, "error")


@pytest.mark.exercise("best_regression_cut")
@pytest.mark.parametrize("n, d", [(10, 1), (25, 3), (40, 2), (6, 8)])
def test_fresh_cuts(n, d):
    """Random, noisy samples."""
    rng = case_rng()
    for _ in range(2):
        check_cut(*regression_data(rng, n, d))


@pytest.mark.exercise("best_regression_cut", edge=REPEATS)
def test_cuts_with_repeats():
    """Features with only a few distinct values."""
    rng = case_rng()
    for _ in range(2):
        X, y = regression_data(rng, 30, 2)
        check_cut(np.floor(X / 2), y)


@pytest.mark.exercise("best_regression_cut", edge=CONSTANT)
def test_cuts_with_constants():
    """One feature is constant, or all are."""
    X, y = regression_data(case_rng(), 11, 2)
    check_cut(X * [0, 1], y)
    check_cut(X * 0 + [1, 2], y)


def is_leaf(node, key, due, name):
    """Check a node's keys, and that it is a leaf exactly if it is due to be one."""
    keys = set(node) if isinstance(node, dict) else None
    expect.that(
        keys in ({key}, {"feature", "threshold", "left", "right"}),
        f"{name} must be a dict with the keys of a leaf or of a test, and no others.",
    )
    fault = "should be a leaf, but is split" if due else "is a leaf, but should be split"
    expect.that((key in node) == due, f"{name} {fault}.")
    return due


def check_regression_node(node, X, y, depth, min_leaf, name):
    best = least_cost(X, y, "squared", min_leaf) if depth and np.ptp(y) else None
    if is_leaf(node, "value", best is None, name):
        expect.close(node["value"], float(y.mean()), f"the value of {name}")
        return
    left = left_of(X, node["feature"], node["threshold"], name)
    expect.that(min_leaf <= left.sum() <= len(y) - min_leaf, f"A side of {name} is too small.")
    cost = squared_error(y[left]) + squared_error(y[~left])
    expect.optimal(cost, best, f"the squared error after the cut of {name}")
    for side, rows in (("left", left), ("right", ~left)):
        check_regression_node(node[side], X[rows], y[rows], depth - 1, min_leaf, f"{name}.{side}")


def check_regression_tree(X, y, depth, *min_leaf):
    tree = grow_regression_tree(X, y, depth, *min_leaf)
    check_regression_node(tree, X, y, depth, max(min_leaf, default=1), "tree")


@pytest.mark.exercise("grow_regression_tree")
@pytest.mark.parametrize("n, d, depth", [(20, 1, 3), (24, 3, 2), (9, 2, 20)])
def test_fresh_trees(n, d, depth):
    """Random, noisy samples."""
    check_regression_tree(*regression_data(case_rng(), n, d), depth)


@pytest.mark.exercise("grow_regression_tree", edge="min_leaf above 1")
@pytest.mark.parametrize("n, min_leaf", [(19, 2), (27, 5)])
def test_trees_with_large_leaves(n, min_leaf):
    """Leaves may not be too small, though an outlier would like one to itself."""
    X, y = regression_data(case_rng(), n, 2)
    y[X[:, 0].argmax()] += 40
    check_regression_tree(X, y, 4, min_leaf)


@pytest.mark.exercise("grow_regression_tree", edge="a node that cannot or need not be split")
def test_early_leaves():
    """A depth of 0, equal targets, and samples that no feature separates."""
    X, y = regression_data(case_rng(), 16, 2)
    check_regression_tree(X, y, 0)
    check_regression_tree(X, np.where(X[:, 1] > np.median(X[:, 1]), 4.0, -1.0), 3)
    check_regression_tree(np.sign(X), y, 5)


@pytest.mark.exercise("grow_regression_tree", edge=NO_GAIN)
def test_checkerboard_tree():
    """No first cut lowers the error, but two levels remove it."""
    rng = case_rng()
    X, y = 3 * CORNERS + rng.integers(9, size=2), np.array([0.0, 4, 4, 0]) + rng.integers(9)
    check_regression_tree(X, y, 2)


@pytest.mark.exercise("pseudo_residuals")
@pytest.mark.parametrize("loss", ["squared", "absolute"])
def test_regression_residuals(loss):
    """The regression losses."""
    agree(pseudo_residuals, "residuals", *case_rng().normal(0, 3, (2, 17)), loss)


@pytest.mark.exercise("pseudo_residuals")
@pytest.mark.parametrize("loss", ["exponential", "logistic"])
def test_margin_residuals(loss):
    """The classification losses."""
    rng = case_rng()
    y = rng.permutation(np.resize([-1.0, 1.0], 13))
    agree(pseudo_residuals, "residuals", y, rng.normal(0, 2, 13), loss)


@pytest.mark.exercise("pseudo_residuals", edge="a score that equals its target")
def test_exact_fits():
    """Some targets are met exactly."""
    rng = case_rng()
    y = rng.normal(size=12)
    agree(pseudo_residuals, "residuals", y, y + (rng.permutation(12) % 3 - 1), "absolute")


@pytest.mark.exercise("pseudo_residuals", edge="very large scores")
def test_large_scores():
    """Very confident scores, right and wrong."""
    rng = case_rng()
    scores = np.array([1, -1, 1, -1, 1e-3, -1e-3]) * rng.uniform(1000, 3000, 6)
    agree(pseudo_residuals, "residuals", np.array([1.0, 1, -1, -1, 1, 1]), scores, "logistic")


@pytest.mark.exercise("gradient_boosted_fits")
@pytest.mark.parametrize(
    "n, d, rounds, rate", [(15, 1, 3, 1.0), (24, 3, 6, 0.3), (35, 2, 10, 0.1), (9, 5, 4, 0.7)]
)
def test_fresh_fits(n, d, rounds, rate):
    """Random, noisy samples at several rates."""
    agree(gradient_boosted_fits, "fits", *regression_data(case_rng(), n, d), rounds, rate)


@pytest.mark.exercise("gradient_boosted_fits", edge=REPEATS)
def test_fits_with_repeats():
    """Features with only a few distinct values, and a constant one."""
    X, y = regression_data(case_rng(), 30, 3)
    agree(gradient_boosted_fits, "fits", np.floor(X / 2) * [1, 0, 1], y, 5, 0.6)


@pytest.mark.exercise("gradient_boosted_fits", edge="integer targets")
def test_integer_targets():
    """Targets that are integers."""
    rng = case_rng()
    # Shifting and stretching these keeps their best cuts untied.
    y = np.array([1, 4, 2, 9, 7, 12, 3]) * rng.integers(1, 4) + rng.integers(9)
    agree(gradient_boosted_fits, "fits", np.sort(rng.normal(size=(7, 1)), axis=0), y, 3, 0.5)


@pytest.mark.exercise("gradient_boosted_fits", edge="no rounds")
def test_no_rounds():
    """Only the starting fit."""
    agree(gradient_boosted_fits, "fits", *regression_data(case_rng(), 7, 2), 0, 0.5)


def check_forest_node(node, number, X, y, offers, queries, name):
    """Check a subtree, and return the classes that it gives to the queries."""
    splittable = number < len(offers) and np.ptp(y)
    best = least_cost(X[:, offers[number]], y, "gini") if splittable else None
    if is_leaf(node, "label", best is None, name):
        counts = np.bincount(y)
        commonest = np.flatnonzero(counts == counts.max()).tolist()
        expect.one_of(node["label"], commonest, f"the label of {name}")
        return np.full(len(queries), node["label"])
    left = left_of(X, node["feature"], node["threshold"], name)
    expect.that(node["feature"] in offers[number], f"{name} tests a feature that is not on offer.")
    expect.optimal(gini_cost(y[left]) + gini_cost(y[~left]), best, f"the Gini cost of {name}")
    low, high = (
        check_forest_node(node[side], child, X[rows], y[rows], offers, queries, f"{name}.{side}")
        for side, rows, child in (("left", left, 2 * number + 1), ("right", ~left, 2 * number + 2))
    )
    return np.where(queries[:, int(node["feature"])] <= node["threshold"], low, high)


def check_forest(X, y, bags, offers, queries):
    trees, shares = random_forest(X, y, bags, offers, queries)
    expect.equal(len(trees), len(bags), "the number of trees")
    votes = np.zeros((len(queries), y.max() + 1))
    for t, bag in enumerate(bags):
        given = check_forest_node(trees[t], 0, X[bag], y[bag], offers[t], queries, f"trees[{t}]")
        votes[np.arange(len(queries)), given.astype(int)] += 1
    expect.close(shares, votes / len(bags), "shares")


def fresh_offers(rng, t, k, d, m):
    return rng.random((t, k, d)).argsort()[:, :, :m]


@pytest.mark.exercise("random_forest")
@pytest.mark.parametrize(
    "name, t, b, k, m",
    [("iris", 4, 30, 7, 1), ("iris", 2, 40, 15, 2), ("wine", 3, 28, 3, 3), ("wine", 2, 30, 5, 2)],
)
def test_real_forests(name, t, b, k, m):
    """Random subsets of the iris and wine data."""
    rng = case_rng()
    X, y = getattr(datasets, name)()
    rows = rng.permutation(len(y))[:50]
    # Jitter keeps the queries off the thresholds, where rounding would decide.
    queries = rng.choice(X, 11) * rng.uniform(0.99, 1.01, (11, X.shape[1]))
    bags, offers = rng.integers(50, size=(t, b)), fresh_offers(rng, t, k, X.shape[1], m)
    check_forest(X[rows], y[rows], bags, offers, queries)


@pytest.mark.exercise("random_forest", edge="a bag that lacks a class")
def test_bags_without_a_class():
    """No bag holds the last class, and one holds a single class."""
    rng = case_rng()
    X, y = blobs(rng, (9, 7, 8, 3), 3, spread=1.0)
    bags = np.array([rng.choice(np.flatnonzero(kept), 14) for kept in (y % 2 == 0, y == 1, y < 3)])
    check_forest(X, y, bags, fresh_offers(rng, 3, 3, 3, 2), rng.normal(size=(6, 3)))


@pytest.mark.exercise("random_forest", edge="constant features, ties, or queries on a threshold")
def test_checkerboard_forest():
    """A checkerboard with a constant feature, and queries on the thresholds."""
    shift = case_rng().integers(9, size=3)
    X, y = np.c_[2 * CORNERS, np.zeros(4)] + shift, np.array([0, 1, 1, 0])
    bags = np.array([[0, 1, 2, 3], [0, 1, 1, 2], [3, 3, 1, 0]])
    offers = np.array([[[0], [1], [1]], [[2], [0], [1]], [[0], [2], [1]]])
    check_forest(X, y, bags, offers, np.array([[1.0, 0, 0], [1, 2, 0], [2, 1, 0]]) + shift)
