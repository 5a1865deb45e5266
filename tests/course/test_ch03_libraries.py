"""The references of chapter 3 against scikit-learn and scipy."""

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.stats import entropy
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Perceptron
from sklearn.metrics import mutual_info_score
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import DecisionTreeClassifier

from reference import ch03_discriminants as reference
from tests.hidden.variation import blobs
from tests.public import datasets


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.mark.parametrize("d, degree", [(1, 4), (3, 2), (4, 3)])
def test_polynomial_terms(d, degree):
    X = np.random.default_rng(0).normal(size=(5, d))
    theirs = PolynomialFeatures(degree).fit_transform(X)
    np.testing.assert_allclose(reference.monomial_features(X, degree), theirs)
    assert reference.polynomial_weight_count(d, degree) == theirs.shape[1]


def test_nearest_centres(rng):
    X, y = blobs(rng, (20, 30), 3, 1.0)
    model = NearestCentroid().fit(X, y)
    w, b = reference.min_distance_boundary(*model.centroids_)
    np.testing.assert_array_equal(X @ w + b < 0, model.predict(X))
    theirs = KNeighborsClassifier(1).fit(X[:9], y[:9]).predict(X)
    np.testing.assert_array_equal(reference.piecewise_linear_decision(X[:9], y[:9], X), theirs)


def test_fisher(rng):
    X, y = blobs(rng, (12, 31), 4)
    classes = X[y == 1], X[y == 0]
    ours, theirs = reference.fisher_direction(*classes), LinearDiscriminantAnalysis().fit(X, y)
    np.testing.assert_allclose(ours / ours[0], theirs.coef_[0] / theirs.coef_[0, 0])
    # At its maximum the criterion is w·(m1 - m2).
    gap = classes[0].mean(axis=0) - classes[1].mean(axis=0)
    assert reference.fisher_criterion(*classes, ours) == pytest.approx(ours @ gap)


def test_perceptron_in_both_forms(rng):
    X, y = rng.integers(-5, 6, (25, 3)), rng.choice([-1, 1], 25)
    model = Perceptron(eta0=0.5, max_iter=7, shuffle=False, tol=None).fit(X, y)
    theirs = np.append(model.coef_, model.intercept_)
    np.testing.assert_array_equal(reference.perceptron(X, y, 0.5, 7), theirs)
    alpha, b = reference.dual_perceptron(X @ X.T, y, 0.5, 7)
    np.testing.assert_array_equal(np.append(alpha * y @ X, b), theirs)


def test_ho_kashyap_agrees_with_linear_programming():
    rng, verdicts = np.random.default_rng(0), set()
    for _ in range(20):
        X, y = blobs(rng, (5, 7), 2, 1.0)
        y = 2 * y - 1
        Z = np.column_stack([X, np.ones(12)]) * y[:, None]
        feasible = linprog(np.zeros(3), -Z, -np.ones(12), bounds=(None, None)).success
        verdict, _ = reference.ho_kashyap(X, y, max_steps=20_000)
        assert verdict == ("separable" if feasible else "inseparable")
        verdicts.add(verdict)
    assert len(verdicts) == 2


def test_impurities_and_gain(rng):
    values, y = rng.integers(4, size=40), rng.integers(3, size=40)
    gini = DecisionTreeClassifier().fit(values[:, None], y).tree_.impurity[0]
    assert reference.label_impurities(y) == pytest.approx((entropy(np.bincount(y), base=2), gini))
    bits = mutual_info_score(values, y) / np.log(2)
    assert reference.attribute_information_gain(values, y) == pytest.approx(bits)


@pytest.mark.parametrize("load", [datasets.iris, datasets.wine])
def test_tree(load):
    X, y = load()
    theirs = DecisionTreeClassifier(max_depth=2, random_state=0).fit(X, y).predict(X)
    ours = reference.decision_tree_predict(reference.grow_decision_tree(X, y, 2), X)
    np.testing.assert_array_equal(ours, theirs)
