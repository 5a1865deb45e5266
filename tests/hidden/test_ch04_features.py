"""Hidden cases for chapter 4: Feature selection and extraction."""

import numpy as np
import pytest

from exercises.ch04_features import (
    best_feature_subset,
    feature_separability,
    forward_feature_search,
    kl_reconstruct,
    kl_transform,
    kl_truncation_error,
    point_to_set_distance,
    scatter_criteria,
    scatter_matrices,
    within_class_distance,
)
from grader import case_rng, expect
from reference import ch04_features as reference
from tests.hidden.variation import covariance, distribution, moved, rotation
from tests.public import datasets
from tests.public.ch04_features_data import CROSSES, CUBE, TRIANGLES, check_kl, narrow_digits

pytestmark = pytest.mark.copy_arguments


def cloud(rng, n, d):
    """Samples with correlated features and a mean away from the origin."""
    mixing = np.linalg.cholesky(covariance(rng, d))
    return rng.normal(size=(n, d)) @ mixing.T + rng.choice([-1, 1], d) * rng.uniform(1, 4, d)


def whole_numbers(rng, n, d):
    """Integer samples with no constant feature and no whole mean."""
    X = np.column_stack([rng.choice(np.arange(-18, 19, 2), n, replace=False) for _ in range(d)])
    X[0] += X.sum(axis=0) % n == 0
    return X


def stretched(rng, *groups):
    """Homework classes, turned, shifted and scaled, so that their distances change too."""
    scale = rng.uniform(1.5, 3)
    return [scale * X for X in moved(rng, *groups)]


def check_point(x, X):
    expect.close(point_to_set_distance(x, X), reference.point_to_set_distance(x, X), "distance")


@pytest.mark.exercise("point_to_set_distance")
def test_point_homework():
    """From one class of the homework to another, rotated, shifted and scaled."""
    X1, X2, _ = stretched(case_rng(), *TRIANGLES)
    check_point(X1[0], X2)


@pytest.mark.exercise("point_to_set_distance")
@pytest.mark.parametrize("n, d", [(12, 3), (4, 4), (3, 6), (7, 1)])
def test_point_fresh(n, d):
    """Random sets of several shapes."""
    rng = case_rng()
    check_point(rng.uniform(-4, 4, d), cloud(rng, n, d))


@pytest.mark.exercise("point_to_set_distance", edge="a set of one point")
def test_point_to_one():
    """A set of one point."""
    rng = case_rng()
    check_point(rng.uniform(-4, 4, 3), cloud(rng, 1, 3))


@pytest.mark.exercise("point_to_set_distance", edge="a point that is in the set")
def test_point_in_the_set():
    """The point is one of the rows."""
    X = cloud(case_rng(), 6, 2)
    check_point(X[3], X)


def check_within(X):
    expect.close(within_class_distance(X), reference.within_class_distance(X), "distance")


@pytest.mark.exercise("within_class_distance")
def test_within_homework():
    """A class of the homework, rotated, shifted and scaled."""
    check_within(*stretched(case_rng(), CUBE[:4]))


@pytest.mark.exercise("within_class_distance")
@pytest.mark.parametrize("n, d", [(20, 3), (5, 5), (3, 6), (7, 1)])
def test_within_fresh(n, d):
    """Random classes of several shapes."""
    check_within(cloud(case_rng(), n, d))


@pytest.mark.exercise("within_class_distance", edge="a class of two samples")
def test_within_a_pair():
    """A class of two samples."""
    check_within(cloud(case_rng(), 2, 3))


@pytest.mark.exercise("within_class_distance", edge="equal rows")
def test_within_equal_rows():
    """Some samples occur more than once."""
    check_within(cloud(case_rng(), 4, 3)[[0, 1, 2, 0, 3, 1, 0]])


def check_separability(X1, X2):
    expect.close(feature_separability(X1, X2), reference.feature_separability(X1, X2), "G")


@pytest.mark.exercise("feature_separability")
def test_separability_homework():
    """Two classes of the homework, rotated and shifted."""
    check_separability(*moved(case_rng(), *TRIANGLES[1:]))


@pytest.mark.exercise("feature_separability")
@pytest.mark.parametrize("n1, n2, d", [(14, 5, 3), (4, 9, 4), (6, 8, 1)])
def test_separability_fresh(n1, n2, d):
    """Classes of unequal size and spread."""
    rng = case_rng()
    check_separability(cloud(rng, n1, d), cloud(rng, n2, d))


@pytest.mark.exercise("feature_separability", edge="integer samples")
def test_separability_integers():
    """Integer samples."""
    rng = case_rng()
    check_separability(whole_numbers(rng, 7, 3), whole_numbers(rng, 5, 3) + 9)


@pytest.mark.exercise("feature_separability", edge="a feature that is constant in one class")
def test_separability_constant():
    """Each class has a constant feature."""
    rng = case_rng()
    X1, X2 = cloud(rng, 6, 3), cloud(rng, 9, 3)
    X1[:, 0], X2[:, 2] = rng.uniform(-3, 3, 2)
    check_separability(X1, X2)


def check_scatter(rng, classes):
    priors = distribution(rng, len(classes))
    right = reference.scatter_matrices(classes, priors)
    expect.close(scatter_matrices(classes, priors), right, ("Sw", "Sb"))


@pytest.mark.exercise("scatter_matrices")
def test_scatter_homework():
    """The homework, rotated and shifted, with other priors."""
    rng = case_rng()
    check_scatter(rng, moved(rng, *TRIANGLES))


@pytest.mark.exercise("scatter_matrices")
@pytest.mark.parametrize(
    "sizes, d", [((9, 4), 3), ((3, 8, 5), 3), ((6, 3, 11, 4, 7), 2)], ids=["two", "three", "five"]
)
def test_scatter_fresh(sizes, d):
    """Classes of unequal size, spread and prior."""
    rng = case_rng()
    check_scatter(rng, [cloud(rng, n, d) for n in sizes])


@pytest.mark.exercise("scatter_matrices", edge="integer samples")
def test_scatter_integers():
    """Integer samples."""
    rng = case_rng()
    check_scatter(rng, [whole_numbers(rng, n, 2) for n in (5, 3, 7)])


@pytest.mark.exercise("scatter_matrices", edge="a single feature")
def test_scatter_one_feature():
    """A single feature."""
    rng = case_rng()
    check_scatter(rng, [cloud(rng, n, 1) for n in (4, 7, 3)])


@pytest.mark.exercise("scatter_matrices", edge="a class with a single sample")
def test_scatter_lone_sample():
    """One class has a single sample."""
    rng = case_rng()
    check_scatter(rng, [cloud(rng, n, 2) for n in (6, 1, 4)])


def check_criteria(Sw, Sb):
    expect.close(scatter_criteria(Sw, Sb), reference.scatter_criteria(Sw, Sb), ("J1", "J2"))


@pytest.mark.exercise("scatter_criteria")
def test_criteria_homework():
    """The homework, rotated and shifted, with other priors."""
    rng = case_rng()
    check_criteria(*reference.scatter_matrices(moved(rng, *TRIANGLES), distribution(rng, 3)))


@pytest.mark.exercise("scatter_criteria")
@pytest.mark.parametrize("d", [1, 2, 3, 5])
def test_criteria_fresh(d):
    """Random scatter matrices of several sizes."""
    rng = case_rng()
    check_criteria(covariance(rng, d), rng.uniform(1.5, 3) * covariance(rng, d))


@pytest.mark.exercise("scatter_criteria", edge="a singular Sb")
def test_criteria_singular():
    """More features than the classes can span."""
    rng = case_rng()
    offsets = rng.normal(size=(2, 4))
    check_criteria(covariance(rng, 4), offsets.T @ offsets)


def disguised(rng, Sw, Sb):
    """The same problem with its features in another order and other units."""
    change = rng.permutation(np.diag(np.geomspace(0.5, 4, len(Sw))))[:, rng.permutation(len(Sw))]
    return change @ Sw @ change.T, change @ Sb @ change.T


def partners(rng, d):
    """Scatter matrices on which ranking, greedy search and full search all disagree.

    Features 0 and 1 are strong only together. Features 2 and 3 are the best alone, but redundant.
    """
    Sw = np.eye(d)
    Sw[0, 1] = Sw[1, 0] = Sw[2, 3] = Sw[3, 2] = 0.9
    gap = np.array([0.45, -0.3, 1, 0.92, 0.75, 0.6, 0.15][:d]) * rng.uniform(0.98, 1.02, d)
    return disguised(rng, Sw, np.outer(gap, gap))


def tangled(rng, d):
    """Scatter matrices of four classes in which every feature is correlated with the others."""
    offsets = rng.normal(size=(3, d))
    return disguised(rng, covariance(rng, d), offsets.T @ offsets)


def real_scatter(rng, load, d):
    X, y = load()
    X = X[:, rng.permutation(X.shape[1])[:d]]
    return reference.scatter_matrices([X[y == k] for k in range(3)], distribution(rng, 3))


def score(Sw, Sb, features):
    block = np.ix_(features, features)
    return np.linalg.solve(Sw[block], Sb[block]).trace()


def checked_features(answer, d, m):
    features = expect.array(answer, (m,), "features", below=d).astype(int).tolist()
    expect.that(len(set(features)) == m, "A feature is chosen twice.")
    return features


def check_subsets(Sw, Sb, sizes):
    answers = [best_feature_subset(Sw, Sb, m) for m in sizes]
    for answer, m in zip(answers, sizes, strict=True):
        value = score(Sw, Sb, checked_features(answer, len(Sw), m))
        best = score(Sw, Sb, reference.best_feature_subset(Sw, Sb, m))
        expect.optimal(value, best, "the score of the subset", maximise=True)


@pytest.mark.exercise("best_feature_subset")
@pytest.mark.parametrize("d", [5, 6, 7])
def test_subset_partners(d):
    """Features that are strong only together, and others that are redundant."""
    check_subsets(*partners(case_rng(), d), (1, 2, 4))


@pytest.mark.exercise("best_feature_subset")
def test_subset_fresh():
    """Four classes with correlated features."""
    check_subsets(*tangled(case_rng(), 7), (2, 3, 5))


@pytest.mark.exercise("best_feature_subset")
def test_subset_wine():
    """Some measurements of wines."""
    check_subsets(*real_scatter(case_rng(), datasets.wine, 7), (2, 3, 4))


@pytest.mark.exercise("best_feature_subset", edge="m = d")
def test_subset_everything():
    """All the features, and all but one."""
    check_subsets(*tangled(case_rng(), 4), (4, 3))


@pytest.mark.exercise("best_feature_subset", edge="tied subsets")
def test_subset_tie():
    """Several subsets are equally good."""
    check_subsets(*disguised(case_rng(), np.eye(5), np.diag([3.0, 3, 1, 1, 0])), (1, 3))


def check_searches(Sw, Sb, sizes):
    answers = [forward_feature_search(Sw, Sb, m) for m in sizes]
    for answer, m in zip(answers, sizes, strict=True):
        features = checked_features(answer, len(Sw), m)
        for step, feature in enumerate(features):
            before = features[:step]
            scores = {k: score(Sw, Sb, [*before, k]) for k in range(len(Sw)) if k not in before}
            name = f"the score after step {step + 1}"
            expect.optimal(scores[feature], max(scores.values()), name, maximise=True)


@pytest.mark.exercise("forward_feature_search")
@pytest.mark.parametrize("d", [5, 7])
def test_forward_partners(d):
    """Features that are strong only together, and others that are redundant."""
    check_searches(*partners(case_rng(), d), (2, d - 1))


@pytest.mark.exercise("forward_feature_search")
def test_forward_fresh():
    """Four classes with correlated features."""
    check_searches(*tangled(case_rng(), 9), (1, 5))


@pytest.mark.exercise("forward_feature_search")
def test_forward_wine():
    """Measurements of wines."""
    check_searches(*real_scatter(case_rng(), datasets.wine, 13), (1, 4))


@pytest.mark.exercise("forward_feature_search", edge="m = d")
def test_forward_everything():
    """All the measurements of iris flowers, and some of them."""
    check_searches(*real_scatter(case_rng(), datasets.iris, 4), (4, 2))


@pytest.mark.exercise("forward_feature_search", edge="tied features")
def test_forward_tie():
    """Several features are equally good."""
    check_searches(*disguised(case_rng(), np.eye(5), np.diag([3.0, 3, 2, 1, 1])), (1, 4))


@pytest.mark.exercise("forward_feature_search", edge="features that add nothing")
def test_forward_useless():
    """The last steps do not raise the score."""
    check_searches(*disguised(case_rng(), np.eye(4), np.diag([3.0, 2, 1, 0])), (2, 4))


def with_spread(rng, n, deviations):
    """Samples with exactly these standard deviations along random axes, away from the origin."""
    d = len(deviations)
    noise = rng.normal(size=(n, d))
    white = np.linalg.qr(noise - noise.mean(axis=0)).Q * np.sqrt(n)
    axes = rotation(rng, d) * rng.uniform(0.8, 1.25)
    return white * deviations @ axes + rng.choice([-1, 1], d) * rng.uniform(2, 5, d)


def spread_out(rng, n, d):
    """Samples whose eigenvalues are far enough apart for every axis to be well defined."""
    return with_spread(rng, n, np.geomspace(3, 0.5, d))


def check_transform(X, m):
    check_kl(kl_transform(X, m), X, reference.kl_transform(X, m)[1].var(axis=0))


@pytest.mark.exercise("kl_transform")
def test_kl_homework():
    """The example of section 4.3.2, rotated and shifted."""
    check_transform(*moved(case_rng(), CROSSES), 1)


@pytest.mark.exercise("kl_transform")
@pytest.mark.parametrize("n, d, m", [(20, 3, 2), (12, 5, 1), (30, 6, 4), (9, 4, 4)])
def test_kl_fresh(n, d, m):
    """Random samples of several shapes."""
    check_transform(spread_out(case_rng(), n, d), m)


@pytest.mark.exercise("kl_transform", edge="integer samples")
def test_kl_integers():
    """Integer samples."""
    check_transform(np.rint(5 * spread_out(case_rng(), 11, 3)).astype(int), 2)


@pytest.mark.exercise("kl_transform", edge="a singular covariance")
def test_kl_singular():
    """Samples that lie in a subspace."""
    check_transform(with_spread(case_rng(), 10, [3, 2, 1, 0]), 3)


@pytest.mark.exercise("kl_transform", edge="equal eigenvalues")
def test_kl_equal_eigenvalues():
    """The cube of the homework, rotated and shifted."""
    check_transform(*moved(case_rng(), CUBE), 3)


def check_errors(X, *sizes):
    errors = [kl_truncation_error(X, m) for m in sizes]
    expect.close(errors, [reference.kl_truncation_error(X, m) for m in sizes], "errors")


@pytest.mark.exercise("kl_truncation_error")
def test_error_homework():
    """The example of section 4.3.2, rotated, shifted and scaled."""
    check_errors(*stretched(case_rng(), CROSSES), 1)


@pytest.mark.exercise("kl_truncation_error")
@pytest.mark.parametrize("n, d", [(8, 3), (25, 6)])
def test_error_fresh(n, d):
    """Random samples of several shapes."""
    check_errors(spread_out(case_rng(), n, d), 1, d - 1)


@pytest.mark.exercise("kl_truncation_error", edge="equal eigenvalues")
def test_error_equal_eigenvalues():
    """The cube of the homework, rotated, shifted and scaled."""
    check_errors(*stretched(case_rng(), CUBE), 1, 2)


@pytest.mark.exercise("kl_truncation_error", edge="m = 0")
def test_error_keeping_nothing():
    """No features are kept, and then some."""
    check_errors(spread_out(case_rng(), 10, 4), 0, 2)


@pytest.mark.exercise("kl_truncation_error", edge="m = d")
def test_error_keeping_everything():
    """All features are kept, and then some."""
    check_errors(spread_out(case_rng(), 10, 4), 4, 2)


def check_rebuilt(X, queries, m):
    right = reference.kl_reconstruct(X, queries, m)
    expect.close(kl_reconstruct(X, queries, m), right, "rebuilt", atol=1e-6)


@pytest.mark.exercise("kl_reconstruct")
@pytest.mark.parametrize("n, d, q, m", [(15, 3, 6, 1), (20, 5, 5, 3), (9, 4, 1, 2)])
def test_reconstruct_fresh(n, d, q, m):
    """Random samples, and queries from elsewhere."""
    rng = case_rng()
    check_rebuilt(spread_out(rng, n, d), cloud(rng, q, d), m)


@pytest.mark.exercise("kl_reconstruct", edge="integer samples")
def test_reconstruct_integers():
    """Integer samples and queries."""
    rng = case_rng()
    check_rebuilt(np.rint(5 * spread_out(rng, 11, 3)).astype(int), whole_numbers(rng, 4, 3), 2)


@pytest.mark.exercise("kl_reconstruct", edge="m = d")
def test_reconstruct_everything():
    """All features are kept, and then all but one."""
    rng = case_rng()
    X, queries = spread_out(rng, 10, 3), cloud(rng, 4, 3)
    check_rebuilt(X, queries, 3)
    check_rebuilt(X, queries, 2)


@pytest.mark.exercise("kl_reconstruct")
def test_reconstruct_digits():
    """Handwritten digits."""
    X = narrow_digits()
    rows = case_rng().choice(len(X), 48, replace=False)
    check_rebuilt(X[rows[:45]], X[rows[45:]], 6)
