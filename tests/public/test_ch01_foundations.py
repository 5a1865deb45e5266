"""Public cases for chapter 1: Foundations of learning."""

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
from grader import expect, plot
from tests.public import datasets
from tests.public.ch01_foundations_data import FRUIT_LABELS, FRUIT_VALUES, FRUITS, SINE_X, SINE_Y

pytestmark = pytest.mark.copy_arguments

LOSSES = ("zero_one", "squared", "absolute")


@pytest.mark.exercise("hypothesis_space_size", homework="bd02-ex-version-space")
def test_size_for_fruit():
    """Three shapes, two kinds of peeling and three tastes."""
    expect.equal(hypothesis_space_size([3, 2, 3]), 49, "size")


@pytest.mark.exercise("hypothesis_space_size", edge="an attribute with one value")
def test_size_with_a_single_value():
    """Four attributes, one of which has a single value."""
    expect.equal(hypothesis_space_size([4, 1, 2, 2]), 91, "size")


@pytest.mark.exercise("hypothesis_space_size", edge="a single attribute")
def test_size_with_one_attribute():
    """A single attribute."""
    n_values = [6]
    expected = 8
    expect.equal(hypothesis_space_size(n_values), expected, "size")


@pytest.mark.exercise("average_losses", homework="bd02-ex-losses")
def test_losses_of_four_predictions():
    """Four predictions, two of them right."""
    answer = average_losses(np.array([1, 0, 2, 1]), np.array([1, 1, 0, 1]))
    expect.close(answer, (0.5, 1.25, 0.75), LOSSES)


@pytest.mark.exercise("average_losses")
def test_losses_of_real_numbers():
    """Five real predictions, one of them exact."""
    answer = average_losses(np.array([1.5, -2, 0, 4, 3]), np.array([1.5, -1.5, -3, 5, 2.5]))
    expect.close(answer, (0.8, 2.1, 1.0), LOSSES)


@pytest.mark.exercise("average_losses", edge="predictions that are nearly right")
def test_losses_of_a_near_miss():
    """A prediction that is off by 1e-9 is still wrong."""
    answer = average_losses(np.array([1.0, 2.0, 3.0]), np.array([1.0, 2 + 1e-9, 5.0]))
    expect.close(answer, (2 / 3, 4 / 3, 2 / 3), LOSSES)


@pytest.mark.exercise("average_log_loss")
def test_log_loss_of_three_classes():
    """Two samples and three classes, one with probability 0."""
    probabilities = np.array([[0.5, 0.25, 0.25], [0.875, 0.125, 0.0]])
    expect.close(average_log_loss(np.array([2, 1]), probabilities), 1.7328680, "loss")


@pytest.mark.exercise("average_log_loss", edge="a tiny probability")
def test_log_loss_of_a_confident_miss():
    """The model is nearly certain of the wrong class."""
    probabilities = np.array([[0.5, 0.5], [1.0, 1e-30], [0.8, 0.2]])
    expect.close(average_log_loss(np.array([1, 1, 0]), probabilities), 23.3312812, "loss")


@pytest.mark.exercise("generalisation_gap_bound", homework="bd02-ex-generalisation-bound")
def test_gap_for_fruit():
    """The 49 fruit hypotheses, with 100 samples."""
    expect.close(generalisation_gap_bound(49, 100, 0.05), 0.185574, "ε", atol=1e-6)


@pytest.mark.exercise("generalisation_gap_bound", edge="a bound above 1")
def test_gap_of_too_few_samples():
    """A million hypotheses and two samples."""
    expect.close(generalisation_gap_bound(10**6, 2, 0.01), 2.145966, "ε", atol=1e-6)


@pytest.mark.exercise("empirical_and_structural_risk")
@pytest.mark.parametrize("lam, structural", [(0.0, 7.0), (0.5, 9.5)])
def test_risks_of_three_samples(lam, structural):
    """Three samples of two features, with and without a penalty."""
    X, y = np.array([[1.0, 0.0], [0.0, 1.0], [2.0, 2.0]]), np.array([4.0, 4.0, 9.0])
    answer = empirical_and_structural_risk(X, y, np.array([2.0, -1.0]), 3.0, lam)
    expect.close(answer, (7.0, structural), ("empirical", "structural"))


@pytest.mark.exercise("empirical_and_structural_risk")
def test_risks_with_more_features():
    """Two samples of three features."""
    X = np.array([[-1.3, 1.4, -2.4], [1.9, 1.9, 0.7]])
    y = np.array([-2.2, -1.4])
    w = np.array([-0.6, -0.9, 1.1])
    expected = (0.2644, 0.9784)
    answer = empirical_and_structural_risk(X, y, w, 1.3, 0.3)
    expect.close(answer, expected, ("empirical", "structural"))


@pytest.mark.exercise("bayes_rule_and_error")
def test_rule_for_three_classes():
    """Four inputs and three classes."""
    joint = np.array([[0.05, 0.25, 0.1], [0.2, 0.05, 0.05], [0.02, 0.03, 0.15], [0.06, 0.04, 0]])
    expect.close(bayes_rule_and_error(joint), ([1, 0, 2, 0], 0.34), ("decisions", "error"))


@pytest.mark.exercise("bayes_rule_and_error", edge="an input of probability 0")
def test_rule_with_an_impossible_input():
    """One input is tied, and one never occurs."""
    decisions, error = bayes_rule_and_error(np.array([[0.1, 0.5], [0.2, 0.2], [0.0, 0.0]]))
    decisions = expect.array(decisions, (3,), "decisions", below=2)
    expect.equal(decisions[0], 1, "decisions[0]")
    expect.close(error, 0.3, "error")


@pytest.mark.exercise("bayes_rule_and_error")
def test_rule_with_more_classes():
    """Two inputs and five classes."""
    joint = np.array([[0.1, 0.28, 0.02, 0.02, 0.34], [0.04, 0.02, 0.1, 0.04, 0.04]])
    expected = ([4, 2], 0.56)
    expect.close(bayes_rule_and_error(joint), expected, ("decisions", "error"))


@pytest.mark.exercise("best_regressor")
def test_regressor_of_a_table():
    """Four inputs and three values of the target."""
    joint = np.array([[0.3, 0.1, 0], [0.1, 0.1, 0.1], [0, 0.05, 0.15], [0.05, 0, 0.05]])
    values = np.array([0.0, 2.0, 10.0])
    possible = np.array([[i, values[j]] for i, j in np.argwhere(joint)])
    answer, right = best_regressor(joint, values), ([0.5, 4, 8, 5], 10.8)
    plot.compare(
        answer,
        right,
        lambda both: [
            plot.points(possible, "possible targets"),
            plot.curve(range(4), both[0], "f"),
        ],
        "The best prediction for each input",
        x="input",
        y="target",
    )
    expect.close(answer, right, ("f", "risk"))


@pytest.mark.exercise("best_regressor")
def test_regressor_without_noise():
    """The input determines the target, so the loss is 0."""
    answer = best_regressor(np.array([[0.0, 0.25], [0.75, 0.0]]), np.array([-1.0, 3.0]))
    expect.close(answer, ([3, -1], 0.0), ("f", "risk"))


@pytest.mark.exercise("version_space", homework="bd02-ex-version-space")
def test_space_of_the_orange():
    """The hypotheses that pick out the two oranges."""
    answer = version_space(FRUIT_VALUES, FRUITS, FRUIT_LABELS, "orange")
    expect.same_set(answer, {("*", "hard", "*")}, "hypotheses")


@pytest.mark.exercise("version_space", homework="bd02-ex-version-space")
def test_space_of_the_tangerine():
    """The hypotheses that pick out the tangerine."""
    right = {
        ("*", "*", "sour"),
        ("*", "easy", "*"),
        ("*", "easy", "sour"),
        ("flat", "*", "*"),
        ("flat", "*", "sour"),
        ("flat", "easy", "*"),
        ("flat", "easy", "sour"),
    }
    answer = version_space(FRUIT_VALUES, FRUITS, FRUIT_LABELS, "tangerine")
    expect.same_set(answer, right, "hypotheses")


@pytest.mark.exercise("version_space", edge="no positive examples")
def test_space_without_positives():
    """One negative example, and values that no example has."""
    answer = version_space([["red", "green"], ["big", "small"]], [["red", "big"]], ["sour"], "ripe")
    right = {("green", "big"), ("green", "small"), ("green", "*"), ("red", "small"), ("*", "small")}
    expect.same_set(answer, right, "hypotheses")


@pytest.mark.exercise("no_free_lunch_errors", homework="bd02-ex-no-free-lunch")
def test_lunch_of_four_inputs():
    """Four equally likely inputs, two of them seen. The learner repeats their labels."""
    answer = no_free_lunch_errors(np.full(4, 0.25), np.array([0, 1]), lambda y: np.tile(y, 2))
    errors = np.array([0, 1, 1, 2, 1, 0, 2, 1, 1, 2, 0, 1, 2, 1, 1, 0]) / 4
    expect.close(answer, (errors, 4.0), ("errors", "total"))


@pytest.mark.exercise("no_free_lunch_errors")
def test_lunch_of_a_careless_learner():
    """Three unequal inputs. The learner gives them all the first label that it is shown."""
    p, seen = np.array([0.5, 0.3, 0.2]), np.array([2, 0])
    answer = no_free_lunch_errors(p, seen, lambda y: np.full(3, y[0]))
    right = [0, 0, 0.3, 0.3, 0.3, 0.3, 0, 0], 1.2
    plot.compare(
        answer,
        right,
        lambda both: [plot.bars([str(t) for t in range(8)], both[0], "error")],
        "The error outside the training set for each target",
        x="target t",
        y="error",
    )
    expect.close(answer, right, ("errors", "total"))


@pytest.mark.exercise("no_free_lunch_errors")
def test_lunch_of_one_label():
    """Three unequal inputs. The learner sees the middle one, and repeats its label."""
    answer = no_free_lunch_errors(np.array([0.5, 0.3, 0.2]), np.array([1]), lambda y: np.tile(y, 3))
    expect.close(answer, ([0, 0.5, 0.7, 0.2, 0.2, 0.7, 0.5, 0], 2.8), ("errors", "total"))


def compare_fits(w, right, caption):
    xs = np.linspace(0, 1, 100)
    samples = np.column_stack([SINE_X, SINE_Y])
    plot.compare(
        w,
        right,
        lambda w: [plot.points(samples, "samples"), plot.curve(xs, np.polyval(w[::-1], xs), "fit")],
        caption,
        x="x",
        y="y",
    )


@pytest.mark.exercise("polynomial_fit", homework="bd02-ex-polynomial-fit")
@pytest.mark.parametrize("right", [[0.186299], [0.820212, -1.267826]], ids=["constant", "line"])
def test_fit_too_simple(right):
    """A constant and a line through ten noisy samples of a sine."""
    expect.close(polynomial_fit(SINE_X, SINE_Y, len(right) - 1), right, "w", atol=1e-5)


@pytest.mark.exercise("polynomial_fit", homework="bd02-ex-polynomial-fit")
def test_fit_a_cubic():
    """A cubic through the samples of the sine."""
    w, right = polynomial_fit(SINE_X, SINE_Y, 3), [0.313702, 7.985381, -25.426129, 17.374094]
    compare_fits(w, right, "The cubic of least squares")
    expect.close(w, right, "w", atol=1e-5)


@pytest.mark.exercise("polynomial_fit", homework="bd02-ex-polynomial-fit")
def test_fit_overfits():
    """Degree 9 passes through all ten samples."""
    w = expect.array(polynomial_fit(SINE_X, SINE_Y, 9), (10,), "w")
    expect.close(np.polyval(w[::-1], SINE_X), SINE_Y, "f at sample", atol=0.02)


@pytest.mark.exercise("polynomial_fit", homework="bd02-ex-polynomial-fit")
def test_fit_with_a_light_penalty():
    """Degree 9 with ln λ = -18."""
    w = expect.array(polynomial_fit(SINE_X, SINE_Y, 9, float(np.exp(-18))), (10,), "w")
    right = [0.349, 0.832, 1.024, 0.869, 0.389, -0.189, -0.55, -0.597, -0.521, 0.256]
    # The extra 0.001 allows for the rounding of these values.
    expect.close(np.polyval(w[::-1], SINE_X), right, "f at sample", atol=0.021)


@pytest.mark.exercise("polynomial_fit", homework="bd02-ex-polynomial-fit")
def test_fit_with_a_heavy_penalty():
    """Degree 9 with ln λ = 0."""
    w = polynomial_fit(SINE_X, SINE_Y, 9, 1.0)
    right = [0.45966, -0.344899, -0.365528, -0.244867, -0.122978]
    right += [-0.02351, 0.053815, 0.113477, 0.159801, 0.19618]
    compare_fits(w, right, "Degree 9, flattened by a penalty of 1")
    expect.close(w, right, "w", atol=1e-5)


@pytest.mark.exercise("polynomial_fit")
def test_fit_by_hand():
    """A penalised line through three points, few enough to work out by hand."""
    w = polynomial_fit(np.array([0.0, 1.0, 2.0]), np.array([1.0, 3.0, 5.0]), 1, 2.0)
    expect.close(w, [12 / 13, 19 / 13], "w", atol=1e-5)


@pytest.mark.exercise("polynomial_fit", edge="more coefficients than samples")
def test_fit_underdetermined():
    """Four coefficients for two samples, with lam = 0.3."""
    x, y = np.array([0.6, -1.5]), np.array([1.7, -2.3])
    expected = [0.814498, 0.747984, 0.059862, 0.61931]
    expect.close(polynomial_fit(x, y, 3, 0.3), expected, "w", atol=1.1e-5)


@pytest.mark.exercise("polynomial_fit", edge="degree 0")
def test_fit_penalised_constant():
    """Degree 0 with lam = 0.5."""
    x, y = np.array([-1.5, -1.6, -0.7, 2]), np.array([1.4, 3.3, 1.8, 1.6])
    expected = [1.8]
    expect.close(polynomial_fit(x, y, 0, 0.5), expected, "w", atol=1e-5)


@pytest.mark.exercise("polynomial_error_curve", homework="bd02-ex-polynomial-fit")
def test_curve_of_the_sine():
    """Degrees 0 to 9 on the noisy sine, tested on seven points of the true one."""
    x_test = np.array([0.03, 0.17, 0.39, 0.5, 0.61, 0.83, 0.97])
    y_test = np.array([0.19, 0.88, 0.64, 0.0, -0.64, -0.88, -0.19])
    train = [0.614304, 0.462227, 0.458704, 0.186989, 0.186822, 0.185038]
    train += [0.181683, 0.179736, 0.168183, 0.0]
    test = [0.619118, 0.462862, 0.465209, 0.220015, 0.219297, 0.21277, 0.192, 0.201, 0.254, 2.045]
    answer = polynomial_error_curve(SINE_X, SINE_Y, x_test, y_test, 9)

    def draw(curves):
        degrees = np.arange(len(curves[0]))
        return [plot.curve(degrees, curves[0], "training"), plot.curve(degrees, curves[1], "test")]

    caption = "The training error only falls, but the test error rises again"
    plot.compare(answer, (train, test), draw, caption, x="degree", y="RMS error")
    train_rms = expect.array(answer[0], (10,), "train_rms")
    test_rms = expect.array(answer[1], (10,), "test_rms")
    expect.close(train_rms[:6], train[:6], "train_rms", atol=1e-5)
    expect.close(train_rms, train, "train_rms", atol=0.02)
    expect.close(test_rms[:6], test[:6], "test_rms", atol=1e-5)


@pytest.mark.exercise("polynomial_error_curve")
def test_curve_of_a_parabola():
    """Three points of a parabola, tested on two more."""
    x, x_test = np.array([0.0, 1.0, 2.0]), np.array([-1.0, 3.0])
    answer = polynomial_error_curve(x, x**2, x_test, x_test**2, 2)
    right = [1.699673, 0.471405, 0], [5.206833, 3.333333, 0]
    expect.close(answer, right, ("train_rms", "test_rms"), atol=1e-5)


@pytest.mark.exercise("polynomial_error_curve", edge="max_degree = 0")
def test_curve_of_degree_zero():
    """max_degree = 0, with more test samples than training samples."""
    x = np.array([2.2, 1.4, -2.6])
    y = np.array([-0.8, -1.7, -3])
    x_test = np.array([-1.1, -1, 2.7, 2.9])
    y_test = np.array([-2.0, 0.7, 0.7, 0.8])
    expected = ([0.903081], [2.224735])
    answer = polynomial_error_curve(x, y, x_test, y_test, 0)
    expect.close(answer, expected, ("train_rms", "test_rms"), atol=1.1e-5)


@pytest.mark.exercise("learn_threshold_rule", edge="a sample on a threshold")
def test_rule_on_a_threshold():
    """Four samples, one of them exactly on the best threshold."""
    X, y = np.array([[5.0, 1.0], [1.0, 2.0], [4.0, 3.0], [2.0, 4.0]]), np.array([-1, -1, 1, 1])
    answer = learn_threshold_rule(X, y, np.array([[0.0, 3.0, 6.0], [1.0, 2.0, 3.0]]), 0.1)
    expect.close(answer, ((1, 2.0, 1), 0.0, 0.7735867), ("rule", "error", "bound"))


@pytest.mark.exercise("learn_threshold_rule")
def test_rule_for_two_irises():
    """Two iris species, with three thresholds for each measurement."""
    X, species = (part[50:] for part in datasets.iris())
    y = np.where(species == 1, 1, -1)
    thresholds = np.array([[5.5, 6, 6.5], [2.5, 3, 3.5], [4, 4.5, 5], [1.3, 1.7, 2.1]])
    answer, right = learn_threshold_rule(X, y, thresholds, 0.05), ((3, 1.7, -1), 0.06, 0.2356956)

    def draw(answer):
        feature, threshold, sign = answer[0]
        rows = np.column_stack([X[:, feature], np.arange(100)])
        classes = [plot.points(rows[y == 1], "class +1"), plot.points(rows[y == -1], "class -1")]
        return [*classes, plot.line([sign, 0], -sign * threshold, "rule")]

    caption = "The chosen measurement and its threshold. The arrow points to the side called +1"
    plot.compare(answer, right, draw, caption, x="chosen measurement (cm)", y="flower")
    expect.close(answer, right, ("rule", "error", "bound"))


@pytest.mark.exercise("learn_threshold_rule", edge="a bound above 1")
def test_rule_from_two_samples():
    """Two samples, for which the bound is above 1."""
    X = np.array([[1.0, 5, 2], [3, 4, 6]])
    y = np.array([1, -1])
    thresholds = np.array([[0.0, 4], [6, 7], [1, 3.5]])
    expected = ((2, 3.5, -1), 0.0, 1.170538)
    answer = learn_threshold_rule(X, y, thresholds, 0.05)
    expect.close(answer, expected, ("rule", "error", "bound"), atol=1e-6)
