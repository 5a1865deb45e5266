"""Chapter 5: Evaluating a model.

Samples are rows: X has shape (N, d). Classes, samples and folds count from 0. With two classes,
1 is positive and 0 is negative. TP and FN count the positives that are found and missed; FP and
TN count the negatives that are wrongly flagged and rightly passed.
"Set 2" in a reference to the notes means the second set of lecture notes.
"""

import math
from collections.abc import Callable

import numpy as np


def error_accuracy_mse(y: np.ndarray, predictions: np.ndarray) -> tuple[float, float, float]:
    """Score predicted grades, first as classes and then as numbers.

    y and predictions have shape (N,) and hold whole numbers, such as ratings from 0 to 4. Return
    (error, accuracy, mse). The error is the share of samples whose prediction is not y, the
    accuracy is the share whose prediction is y, and mse = (1/N) Σ (prediction - y)².

    Notes: set 2, ch. 3 (错误率, 精度, 均方误差)
    The notes differ: they put y inside f, as in f(x - y)² and I(f(x ≠ y)). The right terms are
    (f(x) - y)², I(f(x) ≠ y) and I(f(x) = y).

    >>> error_accuracy_mse(np.array([0, 1, 2, 3]), np.array([0, 1, 2, 1]))
    (0.25, 0.75, 1.0)
    """
    raise NotImplementedError


def confusion_counts(y: np.ndarray, predictions: np.ndarray, n_classes: int) -> np.ndarray:
    """Build the confusion matrix.

    y and predictions have shape (N,) and hold classes from 0 to n_classes - 1. Return an
    (n_classes, n_classes) array whose entry [i, j] is the number of samples of true class i that
    are predicted as j. A class that never occurs keeps its row and column.

    Notes: set 2, ch. 3 (性能度量, 混淆矩阵)

    >>> confusion_counts(np.array([0, 0, 1]), np.array([1, 1, 1]), 2).tolist()
    [[0, 2], [0, 1]]
    """
    raise NotImplementedError


def precision_recall_fbeta(counts: np.ndarray, beta: float = 1.0) -> tuple[float, float, float]:
    """Turn the four counts of a two-class test into precision, recall and an F score.

    counts holds (TP, FN, FP, TN), in that order, and beta is positive. Return (P, R, F), where

        P = TP / (TP + FP)      R = TP / (TP + FN)      F = (1 + β²) P R / (β² P + R)

    A β above 1 gives recall more weight. Any of the three is 0 if its divisor is 0.

    Notes: set 2, ch. 3 (查准率, 查全率, F1 度量)

    >>> precision_recall_fbeta(np.array([3, 9, 1, 7]))
    (0.75, 0.25, 0.375)
    """
    raise NotImplementedError


def macro_micro_scores(counts: np.ndarray) -> tuple[float, float, float, float]:
    """Sum up several two-class tests in two ways.

    counts has shape (K, 4), and each row holds one test's (TP, FN, FP, TN). A test has precision
    P = TP / (TP + FP), recall R = TP / (TP + FN) and F1 = 2 P R / (P + R). Any ratio whose
    divisor is 0 counts as 0. Return (macro_P, macro_R, macro_F1, micro_F1):

    - macro_P and macro_R are the plain means of P and R over all K tests;
    - macro_F1 is the F1 of macro_P and macro_R (scikit-learn averages the tests' own F1 instead);
    - micro_F1 is the F1 of the one test that results from adding up the rows.

    Notes: set 2, ch. 3 (查准率, 查全率, 宏 F1, 微 F1)

    >>> np.round(macro_micro_scores(np.array([[1, 0, 0, 5], [1, 3, 1, 5]])), 3).tolist()
    [0.75, 0.625, 0.682, 0.5]
    """
    raise NotImplementedError


def cost_sensitive_error(
    y: np.ndarray, predictions: np.ndarray, cost_fn: float, cost_fp: float
) -> float:
    """Find the mean cost of a classifier whose two kinds of mistake have different prices.

    y and predictions have shape (N,) and hold 0 or 1. A missed positive costs cost_fn, a negative
    that is flagged costs cost_fp, and a right answer is free. Return
    (cost_fn · FN + cost_fp · FP) / N. y may hold only one class.

    Notes: set 2, ch. 3 (代价敏感错误率), where cost_fn is cost01 and cost_fp is cost10

    >>> cost_sensitive_error(np.array([1, 1, 0, 0]), np.array([0, 1, 0, 0]), 6.0, 1.0)
    1.5
    """
    raise NotImplementedError


def bootstrap_miss_chance(n: int) -> float:
    """Find the chance that a bootstrap sample misses one given row.

    The sample consists of n independent draws from n ≥ 1 rows, with replacement, and every row is
    equally likely in each draw. Return the exact probability that a given row is never drawn. As
    n grows it approaches 1/e. n is at most a million.

    Notes: set 2, ch. 3 (自助法)

    >>> bootstrap_miss_chance(2)
    0.25
    """
    raise NotImplementedError


def bootstrap_split(n: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Split n ≥ 1 samples into a training and a test set by the bootstrap.

    Return (train, test), two 1-D arrays of indices from 0 to n-1, in any order. train holds n
    independent, uniform draws with replacement, so it keeps its repeats. test holds each index
    that was never drawn, once, and may be empty.

    Draw in any way you like from a generator started with seed, such as
    np.random.default_rng(seed). The same seed must give the same answer.

    Notes: set 2, ch. 3 (自助采样法)

    >>> train, test = bootstrap_split(5, seed=0)
    >>> len(train), len(set(train)) + len(test)
    (5, 5)
    """
    raise NotImplementedError


def stratified_holdout(y: np.ndarray, fraction: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Hold out the same fraction of every class for testing.

    y has shape (N,) and holds the classes, in any order. Return (train, test), two 1-D arrays of
    indices, in any order, which together hold each index from 0 to N-1 once. A class of N_c
    samples gives fraction · N_c of them to the test set, rounded to the nearest whole number.
    That may be none or all of a small class. The product is never halfway between whole numbers.

    Choose the test samples of each class uniformly at random, in any way you like, from a
    generator started with seed. The same seed must give the same answer.

    Notes: set 2, ch. 3 (留出法, 分层采样)

    >>> y = np.array([0, 0, 0, 0, 1, 1])
    >>> train, test = stratified_holdout(y, 0.5, seed=0)
    >>> sorted(y[test].tolist())
    [0, 0, 1]
    """
    raise NotImplementedError


def k_fold_assignment(n: int, k: int, seed: int) -> np.ndarray:
    """Deal n samples at random into k folds, with 2 ≤ k ≤ n.

    Return an array of shape (n,) that holds each sample's fold, from 0 to k-1. The sizes of any
    two folds differ by at most 1; it does not matter which are the larger. With k = n, each
    sample is a fold of its own: leave-one-out.

    Every grouping of the samples into such folds must be equally likely. Draw in any way you like
    from a generator started with seed. The same seed must give the same answer.

    Notes: set 2, ch. 3 (交叉验证法)

    >>> sorted(np.bincount(k_fold_assignment(7, 3, seed=0)).tolist())
    [2, 2, 3]
    """
    raise NotImplementedError


def cross_validation_errors(
    X: np.ndarray, y: np.ndarray, folds: np.ndarray, learner: Callable[..., np.ndarray]
) -> tuple[np.ndarray, float]:
    """Cross-validate a given learner.

    X has shape (N, d) and y (N,). folds has shape (N,) and holds each sample's fold. Every fold
    from 0 to k-1 occurs, k ≥ 2, and the sizes may differ. learner(X_train, y_train, X_test)
    trains a classifier and returns its classes for the rows of X_test. The order of the training
    rows does not matter to it.

    Test on each fold after training on all the others. Return (errors, mean): errors has shape
    (k,), errors[i] is the share of fold i that is classified wrongly, and mean is the plain mean
    of these k numbers.

    Notes: set 2, ch. 3 (交叉验证法)

    >>> def largest_label(X_train, y_train, X_test):
    ...     return np.full(len(X_test), y_train.max())
    >>> y, folds = np.array([0, 1, 0]), np.array([0, 0, 1])
    >>> cross_validation_errors(np.zeros((3, 1)), y, folds, largest_label)
    (array([0.5, 1. ]), 0.75)
    """
    raise NotImplementedError


def precision_recall_points(y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Trace the P-R curve of a scoring classifier.

    y holds 0 or 1, with at least one 1. scores holds real numbers, in any order. Both have shape
    (N,). Take each distinct score t as the threshold, from the highest to the lowest, and call a
    sample positive if its score is t or more. So tied samples change sides together.

    Return (precision, recall), with one entry for each threshold and no extra end point:
    precision = TP / (TP + FP) and recall = TP / (TP + FN).

    Notes: set 2, ch. 3 (P-R 曲线)

    >>> precision_recall_points(np.array([0, 1, 0, 1]), np.array([0.2, 0.9, 0.2, 0.2]))
    (array([1. , 0.5]), array([0.5, 1. ]))
    """
    raise NotImplementedError


def break_even_point(y: np.ndarray, scores: np.ndarray) -> float:
    """Find the value at which precision and recall break even.

    y holds 0 or 1, with n ≥ 1 ones. scores holds real numbers, in any order. Both have shape (N,).
    Precision and recall have the same divisor when exactly n samples are called positive. Return
    their common value when the n highest scores are the ones called positive.

    If the cut runs through a group of tied scores, the places left go to members of the group at
    random: return the expected value. For example, 2 places for a group of 5 with 3 positives
    add 2 · 3/5 to TP.

    Notes: set 2, ch. 3 (平衡点)

    >>> break_even_point(np.array([1, 0, 1, 0]), np.array([0.9, 0.8, 0.3, 0.1]))
    0.5
    """
    raise NotImplementedError


def roc_points(y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Trace the ROC curve of a scoring classifier.

    y holds 0 or 1, and both occur. scores holds real numbers, in any order. Both have shape (N,).
    The curve starts at (0, 0), where nothing is called positive. Then take each distinct score t
    as the threshold, from the highest to the lowest, and call a sample positive if its score is t
    or more. So tied samples change sides together, and the curve ends at (1, 1).

    Return (fpr, tpr), where fpr = FP / (FP + TN) and tpr = TP / (TP + FN). Each has one entry
    more than there are distinct scores: keep the points along straight stretches too.

    Notes: set 2, ch. 3 (ROC, 假正例率, 真正例率)

    >>> roc_points(np.array([0, 1, 1]), np.array([0.5, 0.9, 0.5]))
    (array([0., 0., 1.]), array([0. , 0.5, 1. ]))
    """
    raise NotImplementedError


def roc_auc(y: np.ndarray, scores: np.ndarray) -> float:
    """Compute the area under the ROC curve.

    y holds 0 or 1, and both occur. scores holds real numbers, in any order. Both have shape (N,).
    The area equals the share of all (positive, negative) pairs of samples in which the positive
    has the higher score, where a tie counts half. Only exactly equal scores are tied. A ranking
    that is worse than chance has an area below 0.5.

    Notes: set 2, ch. 3 (AUC)

    >>> roc_auc(np.array([0, 1, 1]), np.array([0.5, 0.9, 0.5]))
    0.75
    """
    raise NotImplementedError


def cost_curve(
    fpr: np.ndarray, tpr: np.ndarray, priors: np.ndarray, cost_fn: float, cost_fp: float
) -> tuple[np.ndarray, np.ndarray]:
    """Find what the best of several classifiers costs, as positives get more common.

    fpr and tpr have shape (K,) and describe K ≥ 1 classifiers, such as the points of an ROC curve.
    priors has shape (Q,): each entry is a probability p of the positive class, with 0 ≤ p ≤ 1.
    cost_fn is the price of a missed positive and cost_fp that of a flagged negative. Both are
    above 0. Return (x, cost), each of shape (Q,). For each p, the probability cost is

        x = p · cost_fn / (p · cost_fn + (1 - p) · cost_fp)

    and cost is the least normalised cost (1 - tpr) · x + fpr · (1 - x) among the K classifiers.
    Add no classifiers of your own.

    Notes: set 2, ch. 3 (代价曲线)

    >>> cost_curve(np.array([0.0, 0.5]), np.array([0.5, 1.0]), np.array([0.5]), 3.0, 1.0)
    (array([0.75]), array([0.125]))
    """
    raise NotImplementedError


def binomial_error_test(n: int, epsilon0: float, alpha: float) -> tuple[np.ndarray, int, float]:
    """Find how many test errors are compatible with a true error rate of at most epsilon0.

    At the rate ε0, the number E of errors among n independent test samples is binomial:
    P(E = i) = C(n, i) ε0^i (1 - ε0)^(n - i). Both epsilon0 and alpha lie strictly between 0 and 1.
    Return (pmf, c, tail). pmf has shape (n + 1,) and holds P(E = i) for i = 0, ..., n. c is the
    smallest count from 0 to n with P(E > c) < alpha, and tail is that P(E > c). The claim is
    rejected when more than c errors are seen.

    n can reach 1,200, where C(n, i) is too large for a float.

    Notes: set 2, ch. 3 (二项检验)
    The notes differ: they look for the largest ε whose tail from ε0·n + 1 is below α. The rate
    must stay at ε0, and it is the start of the tail that moves.

    >>> pmf, c, tail = binomial_error_test(2, 0.5, 0.3)
    >>> np.round(pmf, 3).tolist(), c, round(tail, 3)
    ([0.25, 0.5, 0.25], 1, 0.25)
    """
    raise NotImplementedError


def error_rate_t_test(errors: np.ndarray, epsilon0: float, critical: float) -> tuple[float, bool]:
    """Test whether a learner's true error rate is epsilon0.

    errors holds k ≥ 2 measured error rates, not all equal. With μ their mean and
    σ² = Σ (error - μ)² / (k - 1), the statistic is t = √k (μ - ε0) / σ, with its sign.
    critical is the two-sided quantile of the t distribution with k - 1 degrees of freedom.
    Return (t, rejected), where rejected says whether |t| is above critical.

    Notes: set 2, ch. 3 (t 检验)
    The notes differ: a slide compares |μ - ε0| with the critical value. Compare |t| with it.

    >>> t, rejected = error_rate_t_test(np.array([0.2, 0.4]), 0.1, 12.706)
    >>> round(t, 3), rejected
    (2.0, False)
    """
    raise NotImplementedError


def paired_t_test(a: np.ndarray, b: np.ndarray, critical: float) -> tuple[float, str]:
    """Test whether one of two learners is really the better.

    a[i] and b[i] are the error rates of learners A and B on the same fold i, for k ≥ 2 folds.
    With μ the mean of the differences a[i] - b[i], and σ their standard deviation with divisor
    k - 1, the statistic is t = √k μ / σ, with its sign. If a and b agree on every fold, t is 0.
    Otherwise the differences are not all equal.

    critical is the two-sided quantile of the t distribution with k - 1 degrees of freedom.
    Return (t, better). If |t| is above critical, better is "A" or "B", whichever has the lower
    mean error. If not, it is "neither".

    Notes: set 2, ch. 3 (成对 t 检验, 交叉验证 t 检验)

    >>> t, better = paired_t_test(np.array([0.1, 0.3]), np.array([0.2, 0.5]), 12.706)
    >>> round(t, 3), better
    (-3.0, 'neither')
    """
    raise NotImplementedError


def bias_variance_decomposition(
    predictions: np.ndarray, truth: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Split a learner's expected squared error into its three sources, at each of Q inputs.

    predictions has shape (T, Q): a row holds the outputs f of the model learnt from one of T
    training sets. truth has shape (Q,) and holds the noise-free values. labels has shape (R, Q):
    a column holds R noisy measurements at one input, whose mean is its true value. T or R may be 1.

    Return (bias_squared, variance, noise, error), each of shape (Q,). With m the mean of the T
    outputs at an input,

        bias_squared = (m - truth)²
        variance = (1/T) Σ (f - m)²
        noise = (1/R) Σ (label - truth)²
        error = the mean of (f - label)² over all T · R pairs of an output and a label

    Notes: set 2, ch. 3 (偏差-方差分解)

    >>> bias_variance_decomposition(np.array([[1.0], [5.0]]), np.zeros(1), np.array([[-1.0], [1]]))
    (array([9.]), array([4.]), array([1.]), array([14.]))
    """
    raise NotImplementedError


def nested_cross_validation(
    X: np.ndarray,
    y: np.ndarray,
    folds: np.ndarray,
    learner: Callable[..., np.ndarray],
    settings: list[int],
) -> tuple[np.ndarray, np.ndarray]:
    """Tune a classifier of real flowers and wines, and test it on data that had no say in that.

    X has shape (N, d) and y (N,). folds has shape (N,) and holds each sample's fold. Every fold
    from 0 to k-1 occurs, k ≥ 3, and the sizes may differ. learner(X_train, y_train, X_test, s)
    trains a classifier with the setting s, such as a number of neighbours, and returns its classes
    for the rows of X_test. The order of the training rows does not matter to it.

    For each fold i:
    1. Put fold i aside. Try each of the settings by cross-validation on the other k - 1 folds:
       each of them is classified by a model trained on the remaining k - 2.
    2. Choose the setting with the fewest wrong samples, counted over all k - 1 folds together.
       A tie goes to the setting that is listed first.
    3. Train with it on all k - 1 folds, and find the share of fold i that is classified wrongly.

    Return (chosen, errors), each of shape (k,): the settings themselves, and those shares.

    Notes: set 2, ch. 3 (验证集, 测试集, 交叉验证法)

    >>> def always(X_train, y_train, X_test, s):
    ...     return np.full(len(X_test), s)
    >>> y, folds = np.array([1, 1, 0]), np.array([0, 1, 2])
    >>> nested_cross_validation(np.zeros((3, 1)), y, folds, always, [0, 1])
    (array([0, 0, 1]), array([1., 1., 1.]))
    """
    raise NotImplementedError
