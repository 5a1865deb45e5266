"""Public cases for chapter 2: Bayes decisions."""

import numpy as np
import pytest

from exercises.ch02_bayes import (
    bayes_posterior,
    bayesian_mean_posterior,
    gaussian_log_density,
    gaussian_mle,
    gaussian_naive_bayes,
    likelihood_ratio_rule,
    linear_boundary,
    min_risk_decision,
    quadratic_discriminants,
    running_mean_cov,
)
from grader import expect, plot
from tests.public import datasets
from tests.public.ch02_bayes_data import CUBE, QUAKE_LIKELIHOODS, QUAKE_PRIORS, READINGS, SQUARES

pytestmark = pytest.mark.copy_arguments

CUBE_COV = np.array([[3, 1, 1], [1, 3, -1], [1, -1, 3]]) / 16
SLANTED = np.array([[0.0, 0.0], [1.0, 2.0], [2.0, 1.0], [3.0, 3.0], [4.0, 4.0]])


def grid(xs, ys):
    """Every pair of an x and a y, one in each row, with x changing fastest."""
    return np.array([[x, y] for y in ys for x in xs])


@pytest.mark.exercise("bayes_posterior", homework="ch02-ex-earthquake")
def test_posterior_of_an_earthquake():
    """The earthquake example of section 2.1.1."""
    answer = bayes_posterior(QUAKE_LIKELIHOODS, QUAKE_PRIORS)
    expect.close(answer, ([0.6, 0.4], 0.2), ("posterior", "evidence"))


@pytest.mark.exercise("bayes_posterior")
def test_posterior_of_three_classes():
    """Three classes, with densities above 1 and one of 0."""
    answer = bayes_posterior(np.array([2.0, 0.0, 5.0]), np.array([0.5, 0.2, 0.3]))
    expect.close(answer, ([0.4, 0.0, 0.6], 2.5), ("posterior", "evidence"))


@pytest.mark.exercise("bayes_posterior", edge="tiny likelihoods")
def test_posterior_of_tiny_likelihoods():
    """Likelihoods near 1e-20."""
    posterior, evidence = bayes_posterior(np.array([3e-20, 1e-20]), np.array([0.25, 0.75]))
    expect.close(posterior, [0.5, 0.5], "posterior")
    expect.close(evidence, 1.5e-20, "evidence", atol=0)


@pytest.mark.exercise("likelihood_ratio_rule", homework="ch02-ex-earthquake")
def test_ratio_of_an_earthquake():
    """The earthquake example of section 2.1.1."""
    answer = likelihood_ratio_rule(QUAKE_LIKELIHOODS, QUAKE_PRIORS)
    expect.close(answer, (6.0, 4.0, 0), ("ratio", "threshold", "decision"))


@pytest.mark.exercise("likelihood_ratio_rule")
def test_ratio_of_a_rare_earthquake():
    """The same observation where earthquakes are rarer."""
    answer = likelihood_ratio_rule(QUAKE_LIKELIHOODS, np.array([0.1, 0.9]))
    expect.close(answer, (6.0, 9.0, 1), ("ratio", "threshold", "decision"))


@pytest.mark.exercise("likelihood_ratio_rule", edge="a ratio equal to the threshold")
def test_ratio_on_the_threshold():
    """A ratio exactly on the threshold."""
    answer = likelihood_ratio_rule(np.array([0.75, 0.25]), np.array([0.25, 0.75]))
    expect.close(answer, (3.0, 3.0, 1), ("ratio", "threshold", "decision"))


@pytest.mark.exercise("min_risk_decision", homework="ch02-ex-min-risk")
def test_risk_under_the_zero_one_loss():
    """The earthquake example under the 0-1 loss."""
    loss = np.array([[0.0, 1.0], [1.0, 0.0]])
    expect.equal(min_risk_decision(QUAKE_LIKELIHOODS, QUAKE_PRIORS, loss), 0, "decision")


@pytest.mark.exercise("min_risk_decision", homework="ch02-ex-min-risk")
def test_risk_of_a_costly_false_alarm():
    """The earthquake example when a false alarm costs double."""
    loss = np.array([[0.0, 1.0], [2.0, 0.0]])
    expect.equal(min_risk_decision(QUAKE_LIKELIHOODS, QUAKE_PRIORS, loss), 1, "decision")


@pytest.mark.exercise("min_risk_decision")
def test_risk_of_four_classes():
    """Four classes, three observations and a loss that is not symmetric."""
    priors = np.array([0.4, 0.3, 0.2, 0.1])
    loss = np.array([[0.0, 3, 1, 8], [6, 0, 2, 4], [5, 7, 0, 1], [2, 1, 9, -3]])
    observations = np.array([[0.5, 0.4, 0.1, 0.1], [0.3, 0.1, 0.2, 0.8], [0.1, 0.2, 0.2, 0.9]])
    decisions = [min_risk_decision(likelihoods, priors, loss) for likelihoods in observations]
    expect.equal(decisions, [2, 0, 3], "decisions")


@pytest.mark.exercise("min_risk_decision")
def test_risk_of_a_rare_class():
    """A common class, a rare one and four observations, under the 0-1 loss."""
    priors, loss = np.array([0.8, 0.2]), np.array([[0.0, 1.0], [1.0, 0.0]])
    observations = np.array([[0.8, 0.1], [0.6, 0.3], [0.3, 0.6], [0.1, 0.8]])
    decisions = [min_risk_decision(likelihoods, priors, loss) for likelihoods in observations]
    expect.equal(decisions, [0, 0, 0, 1], "decisions")


@pytest.mark.exercise("min_risk_decision", edge="a loss whose diagonal is not 0")
def test_risk_with_rewards():
    """Three classes and a loss with a non-zero diagonal."""
    priors = np.array([0.5, 0.3, 0.2])
    loss = np.array([[-1.2, 5.6, 4.9], [5.7, -3.9, 5.4], [4.3, 5.8, 1.4]])
    for likelihoods, expected in [
        (np.array([0.2, 0.1, 0.8]), 0),
        (np.array([0.7, 0.3, 0.7]), 0),
        (np.array([0.3, 0.4, 0.5]), 0),
        (np.array([0.4, 0.9, 0.7]), 1),
    ]:
        expect.equal(min_risk_decision(likelihoods, priors, loss), expected, "decision")


@pytest.mark.exercise("gaussian_mle", homework="ch02-hw1")
@pytest.mark.parametrize("k, mean", [(0, [1, 1]), (1, [5, 5])], ids=["first", "second"])
def test_mle_of_a_square(k, mean):
    """A square of the homework."""
    expect.close(gaussian_mle(SQUARES[k]), (mean, np.eye(2)), ("mean", "cov"))


@pytest.mark.exercise("gaussian_mle")
def test_mle_of_correlated_features():
    """Five samples whose features rise together."""

    def draw(answer):
        mean, cov = map(np.asarray, answer)
        variances, axes = np.linalg.eigh(cov)
        angles = np.linspace(0, 2 * np.pi, 80)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        ellipse = mean + 2 * circle * np.sqrt(np.abs(variances)) @ axes.T
        return [
            plot.points(SLANTED, "samples"),
            plot.rings(mean[None], "mean"),
            plot.curve(*ellipse.T, "2 standard deviations"),
        ]

    answer, right = gaussian_mle(SLANTED), ([2, 2], [[2, 1.8], [1.8, 2]])
    caption = "The samples and the Gaussian fitted to them"
    plot.compare(answer, right, draw, caption, x="x1", y="x2", equal=True)
    expect.close(answer, right, ("mean", "cov"))


@pytest.mark.exercise("gaussian_mle", homework="ch02-ex-cube")
@pytest.mark.parametrize(
    "k, mean", [(0, [0.75, 0.25, 0.25]), (1, [0.25, 0.75, 0.75])], ids=["first", "second"]
)
def test_mle_of_half_the_cube(k, mean):
    """A class of the cube in section 2.2.2."""
    expect.close(gaussian_mle(CUBE[k]), (mean, CUBE_COV), ("mean", "cov"))


@pytest.mark.exercise("gaussian_mle", edge="a single feature")
def test_mle_of_one_feature():
    """Four samples of a single feature."""
    X = np.array([[-2.0], [1.7], [0.9], [-2.6]])
    expected = ([-0.5], [[3.365]])
    expect.close(gaussian_mle(X), expected, ("mean", "cov"))


@pytest.mark.exercise("gaussian_mle", edge="a single sample")
def test_mle_of_one_sample():
    """A single sample of three features."""
    X = np.array([[-2.1, 2.6, 1.7]])
    expected = ([-2.1, 2.6, 1.7], [[0, 0, 0], [0, 0, 0], [0, 0, 0]])
    expect.close(gaussian_mle(X), expected, ("mean", "cov"))


@pytest.mark.exercise("running_mean_cov", homework="ch02-ex-running-moments")
@pytest.mark.parametrize("n", [1, 2, 3])
def test_running_round_a_square(n):
    """The corners of the first square arrive one at a time."""
    means = np.array([[0, 0], [1, 0], [4 / 3, 2 / 3], [1, 1]])
    covs = np.array([np.zeros((2, 2)), np.diag([1, 0]), np.array([[8, 4], [4, 8]]) / 9, np.eye(2)])
    answer = running_mean_cov(means[n - 1], covs[n - 1], n, SQUARES[0][n].astype(float))
    expect.close(answer, (means[n], covs[n]), ("new_mean", "new_cov"))


@pytest.mark.exercise("running_mean_cov")
def test_running_three_features():
    """The eighth sample of three correlated features."""
    mean = np.array([-0.2, -2.3, -2.1])
    cov = np.array([[2.6, 0.8, -0.4], [0.8, 2.9, 0.4], [-0.4, 0.4, 2.7]])
    x = np.array([0.0, 1, -2])
    expected = (
        [-0.175, -1.8875, -2.0875],
        [
            [2.279375, 0.772188, -0.347813],
            [0.772188, 3.728594, 0.386094],
            [-0.347813, 0.386094, 2.363594],
        ],
    )
    expect.close(running_mean_cov(mean, cov, 7, x), expected, ("new_mean", "new_cov"), atol=1e-6)


@pytest.mark.exercise("running_mean_cov", edge="a single feature")
def test_running_one_feature():
    """A single feature."""
    mean, cov, x = np.array([0.4]), np.array([[2.5]]), np.array([2.8])
    expected = ([0.88], [[2.9216]])
    expect.close(running_mean_cov(mean, cov, 4, x), expected, ("new_mean", "new_cov"))


@pytest.mark.exercise("bayesian_mean_posterior", homework="ch02-ex-bayes-mean")
def test_mean_after_four_samples():
    """Four samples pull the mean from 2 towards 5."""

    def draw(answer):
        theta = np.linspace(-1, 9, 150)

        def bell(centre, var):
            return np.exp(-((theta - centre) ** 2) / (2 * var)) / np.sqrt(2 * np.pi * var)

        return [
            plot.curve(theta, bell(2, 1), "prior"),
            plot.curve(theta, bell(*answer), "posterior"),
            plot.points(np.column_stack([READINGS, np.zeros(4)]), "samples"),
        ]

    answer, right = bayesian_mean_posterior(READINGS, 4.0, 2.0, 1.0), (3.5, 0.5)
    caption = "The belief about θ before and after the samples"
    plot.compare(answer, right, draw, caption, x="θ", y="density")
    expect.close(answer, right, ("theta_N", "var_N"))


@pytest.mark.exercise("bayesian_mean_posterior")
def test_mean_under_a_vague_prior():
    """A vague prior hardly moves the mean of the samples."""
    answer = bayesian_mean_posterior(np.array([1.0, 4.0]), 2.0, -5.0, 9.0)
    expect.close(answer, (1.75, 0.9), ("theta_N", "var_N"))


@pytest.mark.exercise("bayesian_mean_posterior", edge="no samples")
def test_mean_before_any_sample():
    """No samples yet."""
    answer = bayesian_mean_posterior(np.array([]), 4.0, 2.0, 3.0)
    expect.close(answer, (2.0, 3.0), ("theta_N", "var_N"))


@pytest.mark.exercise("gaussian_log_density")
def test_density_of_the_cube():
    """The Gaussian of the cube's first class, at the corners of the second."""
    answer = gaussian_log_density(CUBE[1].astype(float), np.array([0.75, 0.25, 0.25]), CUBE_COV)
    expect.close(answer, [-5.4842269, -13.4842269, -5.4842269, -5.4842269], "log density")


@pytest.mark.exercise("gaussian_log_density")
def test_density_on_a_grid():
    """Correlated features, on a grid round the mean."""
    xs, ys = np.linspace(-3, 5, 17), np.linspace(-3, 3, 13)
    X = grid(xs, ys)
    answer = gaussian_log_density(X, np.array([1.0, 0.0]), np.array([[3.0, 1.0], [1.0, 1.0]]))
    u, v = X[:, 0] - 1, X[:, 1]
    right = -2.1844507 - 0.25 * u**2 + 0.5 * u * v - 0.75 * v**2
    plot.compare(
        answer,
        right,
        lambda z: [plot.contours(xs, ys, z.reshape(13, 17), "ln p(x)", levels=[-9, -6, -4, -3])],
        "Level lines of the log density",
        x="x1",
        y="x2",
        equal=True,
    )
    expect.close(answer, right, "log density")


@pytest.mark.exercise("gaussian_log_density", edge="samples far from the mean")
def test_density_far_away():
    """A sample 100 standard deviations from the mean."""
    answer = gaussian_log_density(np.array([[1.0], [201.0]]), np.array([1.0]), np.array([[4.0]]))
    expect.close(answer, [-1.6120857, -5001.6120857], "log density")


@pytest.mark.exercise("gaussian_log_density", edge="a single sample")
def test_density_of_one_sample():
    """A single sample of three features."""
    X = np.array([[0.9, 0.1, 1.7]])
    mean = np.array([1.7, -1, 1.4])
    cov = np.array([[1.0, -0.4, 0.6], [-0.4, 2, 0.5], [0.6, 0.5, 1.4]])
    expected = [-3.544531]
    expect.close(gaussian_log_density(X, mean, cov), expected, "log density", atol=1e-6)


@pytest.mark.exercise("quadratic_discriminants")
def test_discriminants_make_a_circle():
    """A narrow class inside a wide one has a circle for its boundary."""
    xs, ys = np.linspace(-4, 4, 25), np.linspace(-3, 3, 19)
    X = grid(xs, ys)
    covs = np.array([np.eye(2), 4 * np.eye(2)])
    answer = quadratic_discriminants(X, np.zeros((2, 2)), covs, np.array([0.6, 0.4]))
    r2 = X[:, 0] ** 2 + X[:, 1] ** 2
    right = np.column_stack([-0.5108256 - r2 / 2, -2.3025851 - r2 / 8])
    names = {0: "class 0 (narrow)", 1: "class 1 (wide)"}
    plot.compare(
        answer,
        right,
        lambda scores: [plot.regions(xs, ys, scores.argmax(axis=1).reshape(19, 25), names)],
        "The class with the largest score at each point",
        x="x1",
        y="x2",
        equal=True,
    )
    expect.close(answer, right, "scores")


@pytest.mark.exercise("quadratic_discriminants")
def test_discriminants_of_three_classes():
    """Three classes with their own priors and covariances."""
    means = np.array([[1.0, 1.0], [5.0, 5.0], [0.0, 4.0]])
    covs = np.array([[[1.0, 0.0], [0.0, 1.0]], [[2.0, 1.0], [1.0, 2.0]], [[4.0, 0.0], [0.0, 1.0]]])
    X = np.array([[1.0, 1.0], [2.0, 5.0]])
    answer = quadratic_discriminants(X, means, covs, np.array([0.5, 0.3, 0.2]))
    right = [[-0.6931472, -7.0866123, -6.9275851], [-9.1931472, -4.7532789, -3.3025851]]
    expect.close(answer, right, "scores")


@pytest.mark.exercise("quadratic_discriminants")
def test_discriminants_in_three_dimensions():
    """Four samples of three features, and two classes."""
    X = np.array([[-0.5, 1.8, 1.1], [-2, 2.4, 1.3], [1.6, -2.8, -1.7], [-1, 1.4, -2.3]])
    means = np.array([[1.0, -0.7, 2.5], [-2.1, -2.7, 0.2]])
    covs = np.array(
        [
            [[2.2, -0.1, 1], [-0.1, 2.8, 0.9], [1, 0.9, 2.8]],
            [[1.5, -0.1, 0.9], [-0.1, 1.4, -0.1], [0.9, -0.1, 2.5]],
        ]
    )
    priors = np.array([0.35, 0.65])
    expected = [
        [-4.465984, -9.605537],
        [-6.10105, -10.856428],
        [-6.672587, -10.030488],
        [-9.097984, -10.148124],
    ]
    expect.close(quadratic_discriminants(X, means, covs, priors), expected, "scores", atol=1e-6)


@pytest.mark.exercise("quadratic_discriminants", edge="samples far from every mean")
def test_discriminants_of_distant_sample():
    """A sample of one feature whose density underflows in every class."""
    X = np.array([[200.0]])
    means = np.array([[-0.5], [1.9], [-2.8]])
    covs = np.array([[[1.7]], [[1.4]], [[1.7]]])
    priors = np.array([0.25, 0.55, 0.2])
    expected = [[-11825.25455, -14016.341073, -12098.298281]]
    expect.close(quadratic_discriminants(X, means, covs, priors), expected, "scores", atol=1e-6)


def compare_boundaries(answer, right, X1, X2, caption):
    def draw(wb):
        classes = [plot.points(X1, "first class"), plot.points(X2, "second class")]
        return [*classes, plot.line(*wb, "boundary")]

    caption += ". The arrow points to the side that is taken for the first class"
    plot.compare(answer, right, draw, caption, x="x1", y="x2", equal=True)


@pytest.mark.exercise("linear_boundary", homework="ch02-hw1")
def test_boundary_between_the_squares():
    """The homework: the boundary between two squares."""
    answer, right = linear_boundary(*SQUARES), ([-4, -4], 24)
    compare_boundaries(answer, right, *SQUARES, "The Bayes boundary of the homework")
    expect.same_hyperplane(answer, right, "boundary")


@pytest.mark.exercise("linear_boundary", homework="ch02-ex-cube")
def test_boundary_through_the_cube():
    """The cube of section 2.2.2."""
    expect.same_hyperplane(linear_boundary(*CUBE), ([8, -8, -8], 4), "boundary")


@pytest.mark.exercise("linear_boundary")
def test_boundary_of_unequal_classes():
    """Classes of unequal size, spread and prior."""
    X2 = np.array([[4.0, 0.0], [5.0, 2.0], [6.0, 1.0]])
    answer = linear_boundary(SLANTED, X2, 0.8)
    right = ([-92 / 11, 84 / 11], np.log(4) + 196 / 11)
    compare_boundaries(answer, right, SLANTED, X2, "The boundary when the first prior is 0.8")
    expect.same_hyperplane(answer, right, "boundary")


@pytest.mark.exercise("linear_boundary", edge="integer samples")
def test_boundary_of_integer_samples():
    """Integer samples, with prior1 = 0.3."""
    X1, X2 = np.array([[6, 5], [6, 1], [6, 3]]), np.array([[6, 8], [9, -2], [2, 9], [-4, -1]])
    expected = ([0.206213, -0.044407], -1.656708)
    expect.same_hyperplane(linear_boundary(X1, X2, 0.3), expected, "boundary", atol=1e-6)


@pytest.mark.exercise("linear_boundary", edge="a single feature")
def test_boundary_with_one_feature():
    """A single feature, with prior1 = 0.7."""
    X1, X2 = np.array([[-0.8], [-1.2], [0.1], [1.5]]), np.array([[4.5], [3.2]])
    expected = ([-4.606414], 9.484324)
    expect.same_hyperplane(linear_boundary(X1, X2, 0.7), expected, "boundary", atol=1e-6)


@pytest.mark.exercise("linear_boundary", edge="a class with a single sample")
def test_boundary_with_single_sample():
    """The second class has a single sample."""
    X1 = np.array([[-2.0, 0.7], [1.8, -2.1], [-0.1, -0.5], [1, 1.4]])
    X2 = np.array([[-2.7, 0.9]])
    expected = ([1.877723, 0.243293], 1.65731)
    expect.same_hyperplane(linear_boundary(X1, X2, 0.35), expected, "boundary", atol=1e-6)


@pytest.mark.exercise("gaussian_naive_bayes")
def test_naive_bayes_by_hand():
    """Six samples, few enough to work out by hand."""
    X = np.array([[3.0, 0.0], [0.0, 1.0], [7.0, 2.0], [2.0, 3.0], [3.0, 2.0], [7.0, 0.0]])
    y = np.array([1, 0, 1, 0, 1, 1])
    answer = gaussian_naive_bayes(X, y, np.array([[2.0, 1.5], [3.0, 1.0], [1.0, 0.0]]))
    right = [[0.6513549, 0.3486451], [0.1192029, 0.8807971], [0.6224593, 0.3775407]]
    expect.close(answer, right, "posteriors", atol=1e-6)


@pytest.mark.exercise("gaussian_naive_bayes")
def test_naive_bayes_on_iris():
    """Four iris flowers that were left out of the training set."""
    X, y = datasets.iris()
    held_out = [52, 70, 77, 133]
    answer = gaussian_naive_bayes(
        np.delete(X, held_out, axis=0), np.delete(y, held_out), X[held_out], 0.01
    )
    right = [
        [0.0, 0.3404145, 0.6595855],
        [0.0, 0.1346291, 0.8653709],
        [0.0, 0.0531507, 0.9468493],
        [0.0, 0.6297978, 0.3702022],
    ]
    expect.close(answer, right, "posteriors", atol=1e-6)


@pytest.mark.exercise("gaussian_naive_bayes", edge="a query far from every class")
def test_naive_bayes_far_away():
    """A query whose density rounds to 0 in both classes."""
    X = np.array([[0.0, -1.0], [2.0, 1.0], [4.0, -1.0], [6.0, 1.0]])
    answer = gaussian_naive_bayes(X, np.array([0, 0, 1, 1]), np.array([[2.5, 100.0]]))
    expect.close(answer, [[0.880797, 0.119203]], "posteriors", atol=1e-6)


@pytest.mark.exercise("gaussian_naive_bayes", edge="a query far from every class")
def test_naive_bayes_near_and_far():
    """One ordinary query and one distant query, with classes of very different variance."""
    X = np.array([[0.0, 1], [0.2, 1.4], [-2, 3], [3, -1], [1, 0]])
    y = np.array([0, 0, 1, 1, 1])
    queries = np.array([[0.3, 1], [150, -120]])
    expected = [[0.90824, 0.09176], [0, 1]]
    expect.close(gaussian_naive_bayes(X, y, queries), expected, "posteriors", atol=2e-6)


@pytest.mark.exercise("gaussian_naive_bayes", edge="a class with a single sample")
def test_naive_bayes_single_sample():
    """One class has a single sample, with extra_var = 0.5."""
    X = np.array([[-0.4, -0.8], [0.4, -0.1], [-0.2, 1], [0.3, 0.9], [0.4, -0.6], [-0.7, 0.6]])
    y = np.array([1, 0, 0, 2, 2, 0])
    queries = np.array([[-0.2, -0.7], [0.8, -0.3]])
    expected = [[0.314761, 0.389809, 0.295429], [0.36678, 0.097234, 0.535985]]
    expect.close(gaussian_naive_bayes(X, y, queries, 0.5), expected, "posteriors", atol=2e-6)
