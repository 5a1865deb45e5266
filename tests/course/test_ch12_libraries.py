"""The references of chapter 12 against scikit-learn and scipy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    BaggingRegressor,
    GradientBoostingRegressor,
)
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.extmath import weighted_mode

from reference import ch12_ensembles as reference


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def samples(rng):
    # scikit-learn's trees round their input to single precision.
    X = rng.normal(size=(60, 3)).astype(np.float32).astype(float)
    return X, np.sin(2 * X[:, 0]) + X[:, 1] + rng.normal(0, 0.5, 60)


def output_of(tree, x):
    while "feature" in tree:
        tree = tree["left" if x[tree["feature"]] <= tree["threshold"] else "right"]
    return tree["value"]


def test_votes(rng):
    predictions, weights = rng.integers(4, size=(7, 30)), rng.random(7)
    expected = weighted_mode(predictions, weights[:, None])[0][0]
    assert_array_equal(reference.ensemble_vote(predictions, weights), expected)
    for n in (1, 8, 33, 200):
        law = stats.binom(n, rng.uniform(0.3, 0.6))
        expected = law.sf(n // 2) + law.pmf(n / 2) / 2
        assert_allclose(reference.majority_vote_error(n, law.args[1]), expected)


def test_bagging(samples):
    X, y = samples
    model = BaggingRegressor(LinearRegression(), 5, random_state=0).fit(X, y)

    def learner(X_train, y_train, queries):
        return LinearRegression().fit(X_train, y_train).predict(queries)

    mean, _ = reference.bagged_regression(X, y, np.array(model.estimators_samples_), learner, -X)
    assert_allclose(mean, model.predict(-X))


def test_out_of_bag_error(samples):
    X, y = samples[0], np.digitize(samples[1], [-0.5, 0.5])
    model = BaggingClassifier(n_estimators=25, oob_score=True, random_state=0).fit(X, y)
    members = zip(model.estimators_, model.estimators_features_, strict=True)
    predictions = np.array([tree.predict(X[:, columns]) for tree, columns in members])
    answer = reference.out_of_bag_error(predictions, np.array(model.estimators_samples_), y)
    assert_allclose(answer, (1 - model.oob_score_, 60))


class Stump(ClassifierMixin, BaseEstimator):
    """Our stump as their weak learner, since their trees split by impurity and not by error."""

    def fit(self, X, y, sample_weight):
        self.classes_ = np.unique(y)
        self.j_, self.t_, self.sign_, _ = reference.weighted_stump(X, y, sample_weight)
        return self

    def predict(self, X):
        return np.where(X[:, self.j_] > self.t_, self.sign_, -self.sign_)


def test_adaboost(samples):
    X, y = samples[0], np.where(samples[1] > 0, 1, -1)
    model = AdaBoostClassifier(Stump(), n_estimators=8).fit(X, y)
    weights, alphas = np.full(60, 1 / 60), []
    for stump in model.estimators_:
        alpha, weights = reference.adaboost_round(weights, y, stump.predict(X))
        alphas.append(alpha)
    assert_allclose(alphas, model.estimator_weights_ / 2)  # their votes lack the factor ½
    stumps = [(stump.j_, stump.t_, stump.sign_) for stump in model.estimators_]
    scores = reference.adaboost_staged_scores(X, stumps, np.array(alphas))
    assert_array_equal(np.sign(scores), list(model.staged_predict(X)))


@pytest.mark.parametrize("depth, min_leaf", [(1, 1), (4, 1), (5, 4)])
def test_regression_tree(samples, depth, min_leaf):
    X, y = samples
    model = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=min_leaf).fit(X, y)
    tree = reference.grow_regression_tree(X, y, depth, min_leaf)
    assert_allclose([output_of(tree, x) for x in X], model.predict(X))


def test_regression_cut(samples):
    X, y = samples
    model = DecisionTreeRegressor(max_depth=1).fit(X, y)
    expected = model.tree_.feature[0], model.tree_.threshold[0], np.sum((model.predict(X) - y) ** 2)
    assert_allclose(reference.best_regression_cut(X, y), expected)


def test_gradient_boosting(samples):
    X, y = samples
    model = GradientBoostingRegressor(n_estimators=12, learning_rate=0.4, max_depth=1).fit(X, y)
    fits = reference.gradient_boosted_fits(X, y, 12, 0.4)
    assert_allclose(fits[1:], list(model.staged_predict(X)))


def test_forest_of_stumps(samples, rng):
    X, y = samples[0], np.digitize(samples[1], [-0.5, 0.5])
    bags, offers = rng.integers(60, size=(4, 200)), rng.random((4, 1, 3)).argsort()[:, :, :2]
    trees, _ = reference.random_forest(X, y, bags, offers, X)
    for tree, bag, [offer] in zip(trees, bags, offers, strict=True):
        theirs = DecisionTreeClassifier(max_depth=1).fit(X[bag][:, offer], y[bag]).tree_
        expected = offer[theirs.feature[0]], theirs.threshold[0]
        assert_allclose((tree["feature"], tree["threshold"]), expected)
