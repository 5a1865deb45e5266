"""The references of chapter 7 against scikit-learn and scipy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize
from sklearn.metrics import hinge_loss
from sklearn.metrics.pairwise import linear_kernel, polynomial_kernel, rbf_kernel
from sklearn.svm import SVC, SVR

from reference import ch07_svm as reference
from tests.hidden import variation
from tests.public import ch07_svm_data as data


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


def overlapping(rng):
    X, y = variation.blobs(rng, (11, 17), 3, spread=0.7)
    return X, 2 * y - 1


def multipliers(model, n):
    signed = np.zeros(n)
    signed[model.support_] = model.dual_coef_[0]
    return signed


def test_kernels(rng):
    X, Z = rng.normal(size=(5, 3)), rng.normal(size=(4, 3))
    for kind, expected in [
        ("linear", linear_kernel(X, Z)),
        ("polynomial", polynomial_kernel(X, Z, degree=3, gamma=1, coef0=0.5)),
        ("gaussian", rbf_kernel(X, Z, gamma=1 / 8)),
    ]:
        assert_allclose(reference.svm_kernel_matrix(X, Z, kind, 3, 0.5, 2.0), expected)


def test_feature_map(rng):
    x = rng.uniform(-3, 3, 6)
    features = reference.gaussian_kernel_features(x, 2.0, 30)
    assert_allclose(features @ features.T, rbf_kernel(x[:, None], gamma=1 / 8))


def test_hard_margin(rng):
    X = rng.normal(size=(20, 3))
    y = np.where(X[:, 0] > np.median(X[:, 0]), 1, -1)
    X[:, 0] += 0.1 * y
    model = SVC(kernel="linear", C=1e8, tol=1e-8).fit(X, y)
    alpha, w, b = reference.hard_margin_svm(X, y)
    assert_allclose([*w, b], [*model.coef_[0], *model.intercept_], atol=1e-3)
    assert_allclose(np.hstack(reference.svm_primal_from_dual(X, y, alpha)), [*w, b], atol=1e-6)
    assert_allclose(reference.hyperplane_margins(X, y, w, b), [1, 1 / np.linalg.norm(w)])


def test_soft_margin(rng):
    X, y = overlapping(rng)
    K, queries = rbf_kernel(X), rbf_kernel(rng.normal(size=(5, 3)), X)
    model = SVC(kernel="precomputed", C=2.0, tol=1e-8).fit(K, y)
    alpha, b = reference.smo_train(K, y, 2.0)
    assert_allclose([*alpha * y, b], [*multipliers(model, len(y)), *model.intercept_], atol=1e-4)
    theirs = abs(multipliers(model, len(y)))
    scores = reference.kernel_svm_scores(K, y, theirs, 2.0, queries)
    assert_allclose(scores, model.decision_function(queries), atol=1e-5)
    assert reference.svm_kkt_violations(y, model.decision_function(K), theirs, 2.0, 1e-4) == []


def test_primal_and_dual_objectives_meet(rng):
    X, y = overlapping(rng)
    model = SVC(kernel="linear", C=0.5, tol=1e-6).fit(X, y)
    slacks, primal = reference.soft_margin_objective(X, y, model.coef_[0], model.intercept_[0], 0.5)
    assert_allclose(slacks.mean(), hinge_loss(y, model.decision_function(X)))
    dual = reference.svm_dual_objective(X @ X.T, y, abs(multipliers(model, len(y))))
    assert_allclose(primal, dual, rtol=1e-5)


@pytest.mark.parametrize("i, j", [(0, 1), (0, 3), (5, 2), (4, 3)])
def test_smo_step(rng, i, j):
    K, y = rbf_kernel(rng.normal(size=(6, 2))), np.repeat([1, -1], 3)
    alpha = np.tile(rng.uniform(0, 2, 3), 2)
    best = optimize.minimize(
        lambda a: -reference.svm_dual_objective(K, y, a),
        alpha,
        bounds=[(0, 2) if n in (i, j) else (a, a) for n, a in enumerate(alpha)],
        constraints={"type": "eq", "fun": lambda a: a @ y},
        tol=1e-12,
    )
    assert_allclose(reference.smo_pair_update(K, y, alpha, i, j, 2.0), best.x, atol=1e-4)


def test_support_vector_regression(rng):
    X = rng.normal(size=(18, 3))
    targets = X.sum(axis=1) + rng.normal(2, 0.5, 18)
    model = SVR(kernel="linear", C=0.8, epsilon=0.3, tol=1e-8).fit(X, targets)
    beta, b = reference.svr_train(X @ X.T, targets, 0.8, 0.3)
    assert_allclose([*beta, b], [*multipliers(model, 18), *model.intercept_], atol=1e-4)
    w = beta @ X
    _, primal = reference.svr_objective(X, targets, w, b, 0.8, 0.3)
    assert_allclose(primal, beta @ targets - 0.3 * abs(beta).sum() - w @ w / 2)


def test_descent_nears_the_optimum():
    X, y = (part[:40] for part in data.digit_pair(3, 8))
    model = SVC(kernel="linear", C=0.1, tol=1e-8).fit(X, y)
    _, best = reference.soft_margin_objective(X, y, model.coef_[0], model.intercept_[0], 0.1)
    w, b = reference.train_digit_svm(X, y, 0.1, 2.0, 3000)
    assert_allclose(reference.soft_margin_objective(X, y, w, b, 0.1)[1], best, rtol=0.02)
