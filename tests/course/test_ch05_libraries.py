"""The references of chapter 5 against scikit-learn and scipy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import metrics
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from reference import ch05_evaluation as reference
from tests.public import datasets
from tests.public.ch05_evaluation_data import neighbours


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def test_errors_and_confusions(rng):
    y, predictions = rng.integers(4, size=(2, 50))
    accuracy = metrics.accuracy_score(y, predictions)
    expected = 1 - accuracy, accuracy, metrics.mean_squared_error(y, predictions)
    assert_allclose(reference.error_accuracy_mse(y, predictions), expected)
    expected = metrics.confusion_matrix(y, predictions, labels=range(5))
    assert_array_equal(reference.confusion_counts(y, predictions, 5), expected)


def test_f_scores(rng):
    y, predictions = rng.integers(3, size=(2, 60))
    counts = metrics.multilabel_confusion_matrix(y, predictions).reshape(3, 4)[:, ::-1]
    ours = [reference.precision_recall_fbeta(row, 1.7) for row in counts]
    theirs = metrics.precision_recall_fscore_support(y, predictions, beta=1.7)[:3]
    assert_allclose(np.transpose(ours), theirs)
    macro = metrics.precision_recall_fscore_support(y, predictions, average="macro")[:2]
    micro = metrics.f1_score(y, predictions, average="micro")
    assert_allclose(reference.macro_micro_scores(counts), (*macro, stats.hmean(macro), micro))


@pytest.mark.parametrize("decimals", [0, 9])
def test_curves(rng, decimals):
    y = rng.integers(2, size=70)
    scores = (rng.normal(size=70) + y).round(decimals)
    fpr, tpr, _ = metrics.roc_curve(y, scores, drop_intermediate=False)
    assert_allclose(reference.roc_points(y, scores), (fpr, tpr))
    assert_allclose(reference.roc_auc(y, scores), metrics.roc_auc_score(y, scores))
    precision, recall, _ = metrics.precision_recall_curve(y, scores)
    expected = precision[-2::-1], recall[-2::-1]
    assert_allclose(reference.precision_recall_points(y, scores), expected)
    # Tied samples share their places, so recall is linear in the number that are flagged.
    flagged = fpr * np.sum(y == 0) + tpr * y.sum()
    assert_allclose(reference.break_even_point(y, scores), np.interp(y.sum(), flagged, tpr))


@pytest.mark.parametrize("n", [1, 10, 1200])
def test_binomial_test(rng, n):
    law = stats.binom(n, rng.uniform(0.1, 0.5))
    pmf, c, tail = reference.binomial_error_test(n, law.args[1], 0.05)
    assert_allclose(pmf, law.pmf(np.arange(n + 1)), atol=1e-12)
    assert c == law.isf(0.05)
    assert_allclose(tail, law.sf(c), atol=1e-12)


def test_t_tests(rng):
    a, b = rng.normal([[0.2], [0.23]], 0.03, (2, 8))
    critical = stats.t.isf(0.025, 7)
    single, paired = stats.ttest_1samp(a, 0.22), stats.ttest_rel(a, b)
    t, rejected = reference.error_rate_t_test(a, 0.22, critical)
    assert (t, rejected) == (pytest.approx(single.statistic), single.pvalue < 0.05)
    t, better = reference.paired_t_test(a, b, critical)
    assert (t, better != "neither") == (pytest.approx(paired.statistic), paired.pvalue < 0.05)


def test_cross_validation(rng):
    X, y = datasets.wine()
    X, folds = np.log(X), rng.permutation(len(y)) % 4
    accuracies = cross_val_score(KNeighborsClassifier(1), X, y, cv=PredefinedSplit(folds))
    assert_allclose(reference.cross_validation_errors(X, y, folds, neighbours)[0], 1 - accuracies)


def test_nested_cross_validation():
    X, y = datasets.wine()
    X, folds, settings = np.log(X), np.arange(len(y)) % 4, [9, 3, 1]
    chosen, errors = reference.nested_cross_validation(X, y, folds, neighbours, settings)
    for fold in range(4):
        rest = folds != fold
        search = GridSearchCV(
            KNeighborsClassifier(),
            {"n_neighbors": settings},
            scoring=metrics.make_scorer(metrics.accuracy_score, normalize=False),
            cv=PredefinedSplit(folds[rest]),
        ).fit(X[rest], y[rest])
        assert chosen[fold] == search.best_params_["n_neighbors"]
        assert_allclose(errors[fold], np.mean(search.predict(X[~rest]) != y[~rest]))
