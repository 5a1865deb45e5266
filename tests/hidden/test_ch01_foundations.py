"""Hidden cases for chapter 1: Foundations of learning."""

import numpy as np
import pytest

from exercises.ch01_foundations import (
    average_log_loss,
    average_losses,
    bayes_rule_and_error,
    best_regressor,
    empirical_and_structural_risk,
    generalisation_gap_bound,
    hypothesis_space_size,
    learn_threshold_rule,
    no_free_lunch_errors,
    polynomial_error_curve,
    polynomial_fit,
    version_space,
)
from grader import case_rng, expect
from reference import ch01_foundations as reference
from tests.hidden.variation import blobs, distribution
from tests.public import datasets
from tests.public.ch01_foundations_data import FRUIT_LABELS, FRUIT_VALUES, FRUITS, SINE_X, SINE_Y

pytestmark = pytest.mark.copy_arguments


def check_sizes(n_values):
    """The attributes as given, and with one more."""
    spaces = [n_values, [*n_values, max(n_values) + 1]]
    sizes = [hypothesis_space_size(space) for space in spaces]
    expect.equal(sizes, [reference.hypothesis_space_size(space) for space in spaces], "sizes")


@pytest.mark.exercise("hypothesis_space_size")
def test_size_homework():
    """The fruit attributes with more values."""
    check_sizes((case_rng().integers(1, 5, 3) + [3, 2, 3]).tolist())


@pytest.mark.exercise("hypothesis_space_size")
@pytest.mark.parametrize("d", [2, 4, 7])
def test_size_fresh(d):
    """Random attributes, few and many."""
    check_sizes(case_rng().integers(2, 9, d).tolist())


@pytest.mark.exercise("hypothesis_space_size", edge="a single attribute")
def test_size_one_attribute():
    """A single attribute."""
    check_sizes(case_rng().integers(2, 40, 1).tolist())


@pytest.mark.exercise("hypothesis_space_size", edge="an attribute with one value")
def test_size_one_value():
    """Some attributes have a single value."""
    rng = case_rng()
    check_sizes(rng.permutation([1, 1, *rng.integers(2, 9, 2)]).tolist())


def check_losses(y, predicted):
    right = reference.average_losses(y, predicted)
    expect.close(average_losses(y, predicted), right, ("zero_one", "squared", "absolute"))


@pytest.mark.exercise("average_losses")
def test_losses_homework():
    """The public predictions, scaled, shifted and shuffled."""
    rng = case_rng()
    pairs = rng.permutation([[1, 1], [0, 1], [2, 0], [1, 1]]) * rng.integers(2, 30)
    check_losses(*(pairs + rng.integers(-9, 9)).T)


@pytest.mark.exercise("average_losses")
@pytest.mark.parametrize("n, kind", [(7, int), (25, int), (5, float), (31, float)])
def test_losses_fresh(n, kind):
    """Whole and real predictions, some of them exact."""
    rng = case_rng()
    y = rng.uniform(-9, 9, n).astype(kind)
    misses = (rng.choice([-1, 1], n) * rng.uniform(1, 6, n)).astype(kind)
    misses[rng.choice(n, n // 3, replace=False)] = 0
    check_losses(y, y + misses)


@pytest.mark.exercise("average_losses", edge="predictions that are nearly right")
def test_losses_near_misses():
    """Some predictions are close, but not exact."""
    rng = case_rng()
    y = rng.uniform(1, 5, 5)
    check_losses(y, y + rng.permutation([0, 0.01, -1e-9, *rng.uniform(1, 3, 2)]))


@pytest.mark.exercise("average_losses", edge="a single sample")
def test_losses_one_sample():
    """A single sample."""
    check_losses(*case_rng().uniform(-5, 5, (2, 1)))


def check_log_loss(y, probabilities):
    right = reference.average_log_loss(y, probabilities)
    expect.close(average_log_loss(y, probabilities), right, "loss")


@pytest.mark.exercise("average_log_loss")
@pytest.mark.parametrize("n, m", [(9, 2), (4, 4), (20, 3), (3, 7)])
def test_log_loss_fresh(n, m):
    """Random predictions of several shapes."""
    rng = case_rng()
    check_log_loss(rng.integers(m, size=n), distribution(rng, n, m))


@pytest.mark.exercise("average_log_loss", edge="a probability of 0")
def test_log_loss_zero():
    """A wrong class has probability 0."""
    rng = case_rng()
    y, weights = rng.integers(4, size=6), distribution(rng, 6, 4)
    weights[range(6), (y + 1) % 4] = 0
    check_log_loss(y, weights / weights.sum(axis=1, keepdims=True))


@pytest.mark.exercise("average_log_loss", edge="a tiny probability")
def test_log_loss_tiny():
    """The true class has a tiny probability."""
    rng = case_rng()
    y, weights = rng.integers(3, size=8), distribution(rng, 8, 3)
    weights[range(5), y[:5]] = 10 ** -rng.uniform(80, 120, 5)
    check_log_loss(y, weights / weights.sum(axis=1, keepdims=True))


def check_gap(rng, n_hypotheses, n_samples):
    problem = int(n_hypotheses), int(n_samples), rng.uniform(0.01, 0.2)
    right = reference.generalisation_gap_bound(*problem)
    expect.close(generalisation_gap_bound(*problem), right, "ε")


@pytest.mark.exercise("generalisation_gap_bound")
@pytest.mark.parametrize("h, n", [(49, 100), (5, 30), (4000, 800), (10**9, 10**5)])
def test_gap_fresh(h, n):
    """Hypothesis spaces and samples of several sizes."""
    rng = case_rng()
    check_gap(rng, h * rng.uniform(1, 2), n * rng.uniform(1, 2))


@pytest.mark.exercise("generalisation_gap_bound", edge="a single hypothesis")
def test_gap_one_hypothesis():
    """A single hypothesis."""
    rng = case_rng()
    check_gap(rng, 1, rng.integers(20, 200))


@pytest.mark.exercise("generalisation_gap_bound", edge="a bound above 1")
def test_gap_above_one():
    """Too few samples for the bound to say anything."""
    rng = case_rng()
    check_gap(rng, rng.integers(10**4, 10**6), rng.integers(1, 4))


def check_risks(rng, n, d, lam):
    X, y = rng.normal(size=(n, d)), rng.normal(2, 3, n)
    problem = X, y, rng.normal(scale=2, size=d), rng.uniform(1, 3), lam
    right = reference.empirical_and_structural_risk(*problem)
    expect.close(empirical_and_structural_risk(*problem), right, ("empirical", "structural"))


@pytest.mark.exercise("empirical_and_structural_risk")
@pytest.mark.parametrize("n, d", [(20, 3), (4, 4), (3, 6), (8, 1), (1, 2)])
def test_risks_fresh(n, d):
    """Random models and samples of several shapes."""
    rng = case_rng()
    check_risks(rng, n, d, rng.uniform(0.1, 0.8))


@pytest.mark.exercise("empirical_and_structural_risk", edge="lam = 0")
def test_risks_no_penalty():
    """The complexity penalty is 0."""
    check_risks(case_rng(), 7, 2, 0.0)


def table(rng, n, m):
    return distribution(rng, n * m).reshape(n, m)


def check_bayes_rule(joint):
    n, m = joint.shape
    decisions, error = bayes_rule_and_error(joint)
    decisions = expect.array(decisions, (n,), "decisions", below=m).astype(int)
    least = reference.bayes_rule_and_error(joint)[1]
    expect.optimal(1 - joint[range(n), decisions].sum(), least, "the error of the decisions")
    expect.close(error, least, "error")


@pytest.mark.exercise("bayes_rule_and_error")
@pytest.mark.parametrize("n, m", [(6, 2), (4, 4), (9, 3), (2, 5)])
def test_rule_fresh(n, m):
    """Random tables of several shapes."""
    check_bayes_rule(table(case_rng(), n, m))


@pytest.mark.exercise("bayes_rule_and_error", edge="tied classes")
def test_rule_tie():
    """Two classes are equally likely at some inputs."""
    joint = table(case_rng(), 5, 4)
    joint[0, [1, 3]] = joint[0].max()
    joint[3, [0, 2]] = joint[3].max()
    check_bayes_rule(joint / joint.sum())


@pytest.mark.exercise("bayes_rule_and_error", edge="an input of probability 0")
def test_rule_impossible_input():
    """One input never occurs."""
    rng = case_rng()
    check_bayes_rule(np.insert(table(rng, 4, 3), rng.integers(5), 0, axis=0))


def check_regressor(rng, joint):
    values = rng.uniform(-6, 9, joint.shape[1])
    right = reference.best_regressor(joint, values)
    expect.close(best_regressor(joint, values), right, ("f", "risk"))


@pytest.mark.exercise("best_regressor")
@pytest.mark.parametrize("n, k", [(6, 2), (4, 4), (9, 3), (3, 7), (1, 4)])
def test_regressor_fresh(n, k):
    """Random tables of several shapes."""
    rng = case_rng()
    check_regressor(rng, table(rng, n, k))


@pytest.mark.exercise("best_regressor", edge="entries of 0")
def test_regressor_zeros():
    """Some values never occur at some inputs."""
    rng = case_rng()
    joint = table(rng, 5, 3)
    joint[range(5), rng.integers(3, size=5)] = 0
    check_regressor(rng, joint / joint.sum())


def check_spaces(values, examples, labels, *targets):
    answers = [version_space(values, examples, labels, target) for target in targets]
    for answer, target in zip(answers, targets, strict=True):
        right = reference.version_space(values, examples, labels, target)
        expect.same_set(answer, right, "hypotheses")


def attributes(rng, sizes):
    """Attributes that share names of values, so that a value's position matters."""
    names = [f"v{k}" for k in rng.choice(100, max(sizes), replace=False)]
    return [rng.choice(names, size, replace=False).tolist() for size in sizes]


def spelt(values, codes):
    return [[options[code] for options, code in zip(values, row, strict=True)] for row in codes]


@pytest.mark.exercise("version_space")
def test_space_homework():
    """The fruit, with renamed values and the attributes in another order."""
    rng = case_rng()
    order, mark = rng.permutation(3), rng.integers(100)

    def renamed(words):
        return [f"{word}{mark}" for word in words]

    values = [renamed(FRUIT_VALUES[k]) for k in order]
    examples = [renamed(fruit[k] for k in order) for fruit in FRUITS]
    check_spaces(values, examples, FRUIT_LABELS, "orange", "tangerine")


@pytest.mark.exercise("version_space")
@pytest.mark.parametrize("sizes", [(3, 4), (4, 2, 3), (3, 2, 2, 3)], ids=["two", "three", "four"])
def test_space_fresh(sizes):
    """Random examples of three kinds."""
    rng = case_rng()
    values = attributes(rng, sizes)
    # The first attribute settles the label, so neither version space is empty.
    kinds = rng.permutation([0, 0, 1, 2, 2])
    codes = np.column_stack([kinds, rng.integers(sizes[1:], size=(5, len(sizes) - 1))])
    check_spaces(values, spelt(values, codes), ["abc"[kind] for kind in kinds], "a", "b")


@pytest.mark.exercise("version_space", edge="an empty version space")
def test_space_empty():
    """No hypothesis fits one of two kinds."""
    values = attributes(case_rng(), (3, 2, 2))
    examples = spelt(values, [[0, 0, 1], [0, 1, 1], [1, 1, 1]])
    check_spaces(values, examples, ["a", "b", "a"], "a", "b")


@pytest.mark.exercise("version_space", edge="no positive examples")
def test_space_no_positives():
    """No example has the target label, and then one has."""
    values = attributes(case_rng(), (3, 2, 3))
    check_spaces(values, spelt(values, [[0, 0, 1], [2, 1, 1]]), ["a", "b"], "c", "a")


@pytest.mark.exercise("version_space", edge="no negative examples")
def test_space_no_negatives():
    """Every example has the target label."""
    values = attributes(case_rng(), (3, 2, 3))
    examples = spelt(values, [[0, 1, 2], [1, 1, 2], [1, 0, 2]])
    check_spaces(values, examples[:2], ["a"] * 2, "a")
    check_spaces(values, examples, ["a"] * 3, "a")


def check_lunch(rng, n, seen, careful=True):
    """The learner looks its guesses up in a random table, so the order of the labels matters."""
    p, seen = distribution(rng, n), np.array(seen)
    guesses = rng.integers(2, size=(*[2] * len(seen), n))

    def learner(labels):
        labels = expect.array(labels, seen.shape, "the labels given to learner", below=2)
        guess = guesses[tuple(labels.astype(int))].copy()
        guess[seen] = labels if careful else 1 - labels
        return guess

    right = reference.no_free_lunch_errors(p, seen, learner)
    expect.close(no_free_lunch_errors(p, seen, learner), right, ("errors", "total"))


@pytest.mark.exercise("no_free_lunch_errors")
@pytest.mark.parametrize("n, k", [(2, 1), (3, 1), (4, 2), (5, 2)])
def test_lunch_fresh(n, k):
    """Unequal inputs and a learner that fits its training set."""
    rng = case_rng()
    check_lunch(rng, n, np.sort(rng.choice(n, k, replace=False)))


@pytest.mark.exercise("no_free_lunch_errors", edge="training inputs that are not in order")
def test_lunch_unordered():
    """The training inputs are not in order."""
    rng = case_rng()
    check_lunch(rng, 4, np.roll(np.sort(rng.choice(4, 3, replace=False)), 1))


@pytest.mark.exercise("no_free_lunch_errors", edge="a learner that is wrong on a training input")
def test_lunch_careless():
    """The learner gets its training set wrong."""
    rng = case_rng()
    check_lunch(rng, 3, rng.integers(3, size=1), careful=False)


def noisy_curve(rng, n):
    """Shuffled samples of a wave. Each has a stretch of x to itself, so fits are well posed."""
    x = (rng.permutation(n) + rng.uniform(0.2, 0.8, n)) / n * 3 - 1.2
    return x, 2 + np.sin(2 * x) + rng.normal(scale=0.3, size=n)


def varied_sine(rng):
    order = rng.permutation(10)
    return SINE_X[order] - rng.uniform(0.2, 0.6), SINE_Y[order] + rng.uniform(1, 3)


def check_fit(*problem):
    expect.close(polynomial_fit(*problem), reference.polynomial_fit(*problem), "w", atol=1e-5)


@pytest.mark.exercise("polynomial_fit")
def test_fit_homework():
    """The noisy sine, shifted and shuffled."""
    check_fit(*varied_sine(case_rng()), 3)


@pytest.mark.exercise("polynomial_fit")
@pytest.mark.parametrize("n, degree", [(15, 2), (5, 4)])
def test_fit_fresh(n, degree):
    """Random samples with no penalty."""
    check_fit(*noisy_curve(case_rng(), n), degree)


@pytest.mark.exercise("polynomial_fit")
@pytest.mark.parametrize("n, degree", [(12, 1), (20, 5)])
def test_fit_penalised(n, degree):
    """Random samples with a penalty."""
    rng = case_rng()
    check_fit(*noisy_curve(rng, n), degree, rng.uniform(2, 5))


@pytest.mark.exercise("polynomial_fit", edge="degree 0")
def test_fit_constant():
    """A constant with a penalty."""
    rng = case_rng()
    check_fit(*noisy_curve(rng, 6), 0, rng.uniform(0.2, 0.7))


@pytest.mark.exercise("polynomial_fit", edge="more coefficients than samples")
def test_fit_underdetermined():
    """Only the penalty makes the answer unique."""
    rng = case_rng()
    check_fit(*noisy_curve(rng, 3), 5, rng.uniform(0.2, 0.7))


def check_curve(*problem):
    right = reference.polynomial_error_curve(*problem)
    expect.close(polynomial_error_curve(*problem), right, ("train_rms", "test_rms"), atol=1e-5)


@pytest.mark.exercise("polynomial_error_curve")
def test_curve_homework():
    """The noisy sine, shifted and split in two."""
    x, y = varied_sine(case_rng())
    check_curve(x[:7], y[:7], x[7:], y[7:], 3)


@pytest.mark.exercise("polynomial_error_curve")
@pytest.mark.parametrize("n, n_test, max_degree", [(14, 6, 5), (8, 20, 2), (5, 9, 4), (9, 1, 3)])
def test_curve_fresh(n, n_test, max_degree):
    """Random training and test sets of unequal size."""
    rng = case_rng()
    check_curve(*noisy_curve(rng, n), *noisy_curve(rng, n_test), max_degree)


@pytest.mark.exercise("polynomial_error_curve", edge="max_degree = 0")
def test_curve_constant():
    """Only the constant is fitted."""
    rng = case_rng()
    check_curve(*noisy_curve(rng, 7), *noisy_curve(rng, 4), 0)


def check_learnt(rng, X, y, thresholds):
    problem = X, y, thresholds, rng.uniform(0.01, 0.2)
    (feature, threshold, sign), error, bound = learn_threshold_rule(*problem)
    _, least, right_bound = reference.learn_threshold_rule(*problem)
    expect.that(0 <= feature < X.shape[1], "The rule's feature is not a column of X.")
    expect.one_of(sign, [1, -1], "the rule's sign")
    expect.one_of(threshold, thresholds[feature].tolist(), "the rule's threshold")
    wrong = np.where(X[:, feature] > threshold, sign, -sign) != y
    expect.optimal(wrong.mean(), least, "the training error of the rule")
    expect.close((error, bound), (least, right_bound), ("error", "bound"))


def evenly_spaced(X, count):
    return (X.mean(axis=0) + np.linspace(-1, 1.1, count)[:, None] * X.std(axis=0)).T


@pytest.mark.exercise("learn_threshold_rule")
@pytest.mark.parametrize("sign", [1, -1])
def test_learn_fresh(sign):
    """Random classes of unequal size, in both orders."""
    rng = case_rng()
    X, classes = blobs(rng, (14, 23), 3, spread=0.2)
    X[:, rng.integers(3)] += 2.5 * classes
    check_learnt(rng, X, sign * (2 * classes - 1), evenly_spaced(X, 5))


@pytest.mark.exercise("learn_threshold_rule")
@pytest.mark.parametrize("load", [datasets.iris, datasets.wine], ids=["iris", "wine"])
def test_learn_real(load):
    """One class of a real data set against the rest."""
    rng = case_rng()
    X, classes = load()
    rows = rng.permutation(len(X))[:60]
    check_learnt(rng, X[rows], np.where(classes[rows] == 1, 1, -1), evenly_spaced(X, 6))


@pytest.mark.exercise("learn_threshold_rule", edge="a sample on a threshold")
def test_learn_on_a_threshold():
    """Samples lie exactly on the thresholds."""
    rng = case_rng()
    levels = np.sort(rng.choice(40, 4, replace=False)) / 4
    X = np.column_stack([rng.choice(levels, 16), rng.permutation(np.repeat(levels, 4))])
    check_learnt(rng, X, np.where(X[:, 1] > levels[1], -1, 1), np.array([levels[:3], levels[:3]]))


@pytest.mark.exercise("learn_threshold_rule", edge="tied rules")
def test_learn_tie():
    """Several rules are equally good."""
    rng = case_rng()
    y = rng.permutation([1] * 8 + [-1] * 5)
    X = np.column_stack([y, rng.normal(size=13), -y]) * rng.uniform(2, 4, (13, 3))
    y[0] *= -1
    check_learnt(rng, X, y, rng.uniform(-1, 1, (3, 2)))


@pytest.mark.exercise("learn_threshold_rule", edge="a bound above 1")
def test_learn_from_too_few():
    """Too few samples for the bound to say anything."""
    rng = case_rng()
    X = rng.normal(size=(2, 5))
    # Only one threshold lies between the samples, so that the best rule is unique.
    thresholds = X.max(axis=0)[:, None] + rng.uniform(0.1, 1, (5, 4))
    feature = rng.integers(5)
    thresholds[feature, rng.integers(4)] = X[:, feature].mean()
    check_learnt(rng, X, np.array([1, -1]), thresholds)
