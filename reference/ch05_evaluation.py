"""Chapter 5: Evaluating a model.

Samples are rows: `X` has shape `(N, d)`. Classes, samples and folds are indexed from 0. With two
classes, 1 is positive and 0 is negative. TP and FN count the positives that are predicted positive
and negative, respectively; FP and TN count the negatives that are predicted positive and negative.
"Set 2" in a reference to the notes means the second set of lecture notes.
"""

import math
from collections.abc import Callable

import numpy as np

from grader import exercise


@exercise(points=1)
def error_accuracy_mse(y: np.ndarray, predictions: np.ndarray) -> tuple[float, float, float]:
    r"""Score predicted grades, first as classes and then as numbers.

    `y` and `predictions` have shape `(N,)` and contain integers, such as ratings from 0 to 4.
    Return `(error, accuracy, mse)`. The error is the fraction of samples whose prediction $f_i$
    differs from $y_i$, the accuracy is the fraction whose prediction equals $y_i$, and

    $$\text{mse} = \frac{1}{N} ∑_i (f_i - y_i)^2$$

    Notes: set 2, ch. 3 (错误率, 精度, 均方误差)
    The notes differ: they put y inside f, as in f(x - y)² and I(f(x ≠ y)). The right terms are
    (f(x) - y)², I(f(x) ≠ y) and I(f(x) = y).

    >>> error_accuracy_mse(np.array([0, 1, 2, 3]), np.array([0, 1, 2, 1]))
    (0.25, 0.75, 1.0)
    """
    error = float(np.mean(predictions != y))
    return error, 1 - error, float(np.mean((predictions - y) ** 2))


@exercise(points=1)
def confusion_counts(y: np.ndarray, predictions: np.ndarray, n_classes: int) -> np.ndarray:
    """Build the confusion matrix.

    `y` and `predictions` have shape `(N,)` and contain classes from 0 to `n_classes - 1`. Return an
    `(n_classes, n_classes)` array whose entry `[i, j]` is the number of samples of true class $i$
    that are predicted as $j$. A class that never occurs still has its row and column.

    Notes: set 2, ch. 3 (性能度量, 混淆矩阵)

    >>> confusion_counts(np.array([0, 0, 1]), np.array([1, 1, 1]), 2).tolist()
    [[0, 2], [0, 1]]
    """
    counts = np.zeros((n_classes, n_classes), int)
    np.add.at(counts, (y, predictions), 1)
    return counts


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


@exercise(points=1)
def precision_recall_fbeta(counts: np.ndarray, beta: float = 1.0) -> tuple[float, float, float]:
    r"""Compute precision, recall and an F score from the four counts of a two-class test.

    `counts` contains (TP, FN, FP, TN), in that order, and `beta` is $β > 0$. Return `(P, R, F)`,
    where

    $$P = \frac{\text{TP}}{\text{TP} + \text{FP}}$$

    $$R = \frac{\text{TP}}{\text{TP} + \text{FN}}$$

    $$F = \frac{(1 + β^2) P R}{β^2 P + R}$$

    With $β > 1$, recall has more weight. Each of the three is 0 if its denominator is 0.

    Notes: set 2, ch. 3 (查准率, 查全率, F1 度量)

    >>> precision_recall_fbeta(np.array([3, 9, 1, 7]))
    (0.75, 0.25, 0.375)
    """
    tp, fn, fp, _ = counts
    precision, recall = _share(tp, tp + fp), _share(tp, tp + fn)
    score = _share((1 + beta**2) * precision * recall, beta**2 * precision + recall)
    return precision, recall, score


@exercise(points=2)
def macro_micro_scores(counts: np.ndarray) -> tuple[float, float, float, float]:
    r"""Combine several two-class tests by macro-averaging and micro-averaging.

    `counts` has shape `(K, 4)`, and each row contains one test's (TP, FN, FP, TN). A test has a
    precision $P$, a recall $R$ and a score $F_1$:

    $$P = \frac{\text{TP}}{\text{TP} + \text{FP}}$$

    $$R = \frac{\text{TP}}{\text{TP} + \text{FN}}$$

    $$F_1 = \frac{2 P R}{P + R}$$

    Any ratio whose denominator is 0 is defined as 0. Return
    `(macro_P, macro_R, macro_F1, micro_F1)`:

    - `macro_P` and `macro_R` are the unweighted means of $P$ and $R$ over all $K$ tests.
    - `macro_F1` is the $F_1$ of `macro_P` and `macro_R` (scikit-learn instead averages the $F_1$
      scores of the tests).
    - `micro_F1` is the $F_1$ of the single test obtained by summing the rows.

    Notes: set 2, ch. 3 (查准率, 查全率, 宏 F1, 微 F1)

    >>> np.round(macro_micro_scores(np.array([[1, 0, 0, 5], [1, 3, 1, 5]])), 3).tolist()
    [0.75, 0.625, 0.682, 0.5]
    """
    scores = np.array([precision_recall_fbeta(row) for row in counts])
    macro_p, macro_r, _ = scores.mean(axis=0).tolist()
    macro_f1 = _share(2 * macro_p * macro_r, macro_p + macro_r)
    _, _, micro_f1 = precision_recall_fbeta(counts.sum(axis=0))
    return macro_p, macro_r, macro_f1, micro_f1


@exercise(points=1)
def cost_sensitive_error(
    y: np.ndarray, predictions: np.ndarray, cost_fn: float, cost_fp: float
) -> float:
    r"""Find the mean cost of a classifier whose two kinds of error have different costs.

    `y` and `predictions` have shape `(N,)` and contain 0 or 1. A false negative costs $c_{FN}$
    (`cost_fn`), a false positive costs $c_{FP}$ (`cost_fp`), and a correct prediction costs 0.
    Return

    $$\frac{c_{FN} ⋅ \text{FN} + c_{FP} ⋅ \text{FP}}{N}$$

    `y` may contain only one class.

    Notes: set 2, ch. 3 (代价敏感错误率), where cost_fn is cost01 and cost_fp is cost10

    >>> cost_sensitive_error(np.array([1, 1, 0, 0]), np.array([0, 1, 0, 0]), 6.0, 1.0)
    1.5
    """
    prices = np.where(y == 1, cost_fn, cost_fp)
    return float(np.mean(prices * (predictions != y)))


@exercise(points=1)
def bootstrap_miss_chance(n: int) -> float:
    """Find the probability that a bootstrap sample omits one given row.

    The sample consists of $n$ independent draws from $n ≥ 1$ rows, with replacement, and every row
    is equally likely in each draw. Return the exact probability that a given row is never drawn. As
    $n$ increases, it approaches $1/e$. $n$ is at most one million.

    Notes: set 2, ch. 3 (自助法)

    >>> bootstrap_miss_chance(2)
    0.25
    """
    return (1 - 1 / n) ** n


@exercise(points=1, same=("close", "set"))
def bootstrap_split(n: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Split n ≥ 1 samples into a training and a test set by the bootstrap.

    Return `(train, test)`, two 1-D arrays of indices from 0 to $n - 1$, in any order. `train`
    contains $n$ independent, uniform draws with replacement, so it keeps its duplicates. `test`
    contains each index that was never drawn, once, and may be empty.

    Use any sampling method, with a random generator initialised from `seed`, such as
    `np.random.default_rng(seed)`. The same seed must give the same result.

    Notes: set 2, ch. 3 (自助采样法)

    >>> train, test = bootstrap_split(5, seed=0)
    >>> len(train), len(set(train)) + len(test)
    (5, 5)
    """
    train = np.random.default_rng(seed).integers(n, size=n)
    return train, np.setdiff1d(np.arange(n), train)


@exercise(points=2, same=("set", "set"))
def stratified_holdout(y: np.ndarray, fraction: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Hold out the same fraction of every class for testing.

    `y` has shape `(N,)` and contains the classes, in any order. Return `(train, test)`, two 1-D
    arrays of indices, in any order, which together contain each index from 0 to $N - 1$ once. A
    class of $N_c$ samples contributes `fraction` $× N_c$ of them to the test set, rounded to the
    nearest integer. That may be none or all of a small class. The product is never halfway between
    two integers.

    Choose the test samples of each class uniformly at random, by any method, with a random
    generator initialised from `seed`. The same seed must give the same result.

    Notes: set 2, ch. 3 (留出法, 分层采样)

    >>> y = np.array([0, 0, 0, 0, 1, 1])
    >>> train, test = stratified_holdout(y, 0.5, seed=0)
    >>> sorted(y[test].tolist())
    [0, 0, 1]
    """
    rng = np.random.default_rng(seed)
    held = np.zeros(len(y), bool)
    for label in np.unique(y):
        members = rng.permutation(np.flatnonzero(y == label))
        held[members[: round(fraction * len(members))]] = True
    return np.flatnonzero(~held), np.flatnonzero(held)


@exercise(points=1, same="partition")
def k_fold_assignment(n: int, k: int, seed: int) -> np.ndarray:
    """Assign n samples at random to k folds, with 2 ≤ k ≤ n.

    Return an array of shape `(n,)` that contains each sample's fold, from 0 to $k - 1$. The sizes
    of any two folds differ by at most 1; it does not matter which are the larger. With $k = n$,
    each sample is a fold of its own: this is leave-one-out.

    Every partition of the samples into such folds must be equally likely. Use any sampling method,
    with a random generator initialised from `seed`. The same seed must give the same result.

    Notes: set 2, ch. 3 (交叉验证法)

    >>> sorted(np.bincount(k_fold_assignment(7, 3, seed=0)).tolist())
    [2, 2, 3]
    """
    return np.random.default_rng(seed).permutation(n) % k


@exercise(points=2)
def cross_validation_errors(
    X: np.ndarray, y: np.ndarray, folds: np.ndarray, learner: Callable[..., np.ndarray]
) -> tuple[np.ndarray, float]:
    """Cross-validate a given learner.

    `X` has shape `(N, d)` and `y` has shape `(N,)`. `folds` has shape `(N,)` and contains each
    sample's fold. Every fold from 0 to $k - 1$ occurs, $k ≥ 2$, and the sizes may differ.
    `learner(X_train, y_train, X_test)` trains a classifier and returns its predicted classes for
    the rows of `X_test`. It does not depend on the order of the training rows.

    Test on each fold after training on all the others. Return `(errors, mean)`: `errors` has shape
    `(k,)`, `errors[i]` is the fraction of fold $i$ that is misclassified, and `mean` is the
    unweighted mean of these $k$ numbers.

    Notes: set 2, ch. 3 (交叉验证法)

    >>> def largest_label(X_train, y_train, X_test):
    ...     return np.full(len(X_test), y_train.max())
    >>> y, folds = np.array([0, 1, 0]), np.array([0, 0, 1])
    >>> cross_validation_errors(np.zeros((3, 1)), y, folds, largest_label)
    (array([0.5, 1. ]), 0.75)
    """
    errors = []
    for fold in np.unique(folds):
        test = folds == fold
        predictions = learner(X[~test], y[~test], X[test])
        errors.append(np.mean(predictions != y[test]))
    return np.array(errors), float(np.mean(errors))


def _flagged(y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """TP and FP with each distinct score as the threshold, highest first."""
    _, level = np.unique(-scores, return_inverse=True)
    return np.bincount(level, y).cumsum(), np.bincount(level, 1 - y).cumsum()


@exercise(points=2)
def precision_recall_points(y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    r"""Compute the P-R curve of a scoring classifier.

    `y` contains 0 or 1, with at least one 1. `scores` contains real numbers, in any order. Both
    have shape `(N,)`. Use each distinct score $t$ as the threshold, from the highest to the lowest,
    and predict positive for every sample whose score is at least $t$. So samples with equal scores
    always have the same prediction.

    Return `(precision, recall)`, with one entry for each threshold and no extra endpoint:

    $$\text{precision} = \frac{\text{TP}}{\text{TP} + \text{FP}}$$

    $$\text{recall} = \frac{\text{TP}}{\text{TP} + \text{FN}}$$

    Notes: set 2, ch. 3 (P-R 曲线)

    >>> precision_recall_points(np.array([0, 1, 0, 1]), np.array([0.2, 0.9, 0.2, 0.2]))
    (array([1. , 0.5]), array([0.5, 1. ]))
    """
    tp, fp = _flagged(y, scores)
    return tp / (tp + fp), tp / y.sum()


@exercise(points=2)
def break_even_point(y: np.ndarray, scores: np.ndarray) -> float:
    """Find the break-even point, where precision equals recall.

    `y` contains 0 or 1, with $n ≥ 1$ ones. `scores` contains real numbers, in any order. Both have
    shape `(N,)`. Precision and recall have the same denominator when exactly $n$ samples are
    predicted positive. Return their common value when the samples with the $n$ highest scores are
    predicted positive.

    If the cutoff falls inside a group of tied scores, the remaining positive predictions are
    assigned to members of the group at random: return the expected value. For example, 2 remaining
    predictions for a group of 5 with 3 positives add $2 × 3/5$ to TP.

    Notes: set 2, ch. 3 (平衡点)

    >>> break_even_point(np.array([1, 0, 1, 0]), np.array([0.9, 0.8, 0.3, 0.1]))
    0.5
    """
    n = y.sum()
    cut = np.sort(scores)[-n]
    above, tied = y[scores > cut], y[scores == cut]
    found = above.sum() + (n - len(above)) * tied.mean()
    return float(found / n)


@exercise(points=2)
def roc_points(y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    r"""Compute the ROC curve of a scoring classifier.

    `y` contains 0 or 1, and both occur. `scores` contains real numbers, in any order. Both have
    shape `(N,)`. The curve starts at $(0, 0)$, where no sample is predicted positive. Then use each
    distinct score $t$ as the threshold, from the highest to the lowest, and predict positive for
    every sample whose score is at least $t$. So samples with equal scores always have the same
    prediction, and the curve ends at $(1, 1)$.

    Return `(fpr, tpr)`, where

    $$\text{fpr} = \frac{\text{FP}}{\text{FP} + \text{TN}}$$

    $$\text{tpr} = \frac{\text{TP}}{\text{TP} + \text{FN}}$$

    Each has one more entry than there are distinct scores: keep collinear points too.

    Notes: set 2, ch. 3 (ROC, 假正例率, 真正例率)

    >>> roc_points(np.array([0, 1, 1]), np.array([0.5, 0.9, 0.5]))
    (array([0., 0., 1.]), array([0. , 0.5, 1. ]))
    """
    tp, fp = _flagged(y, scores)
    fpr, tpr = fp / np.sum(y == 0), tp / np.sum(y == 1)
    return np.r_[0, fpr], np.r_[0, tpr]


@exercise(points=2)
def roc_auc(y: np.ndarray, scores: np.ndarray) -> float:
    """Compute the area under the ROC curve.

    `y` contains 0 or 1, and both occur. `scores` contains real numbers, in any order. Both have
    shape `(N,)`. The area equals the fraction of all (positive, negative) pairs of samples in which
    the positive has the higher score, where a tie counts as $1/2$. Only exactly equal scores are
    tied. A ranking that is worse than random has an area below 0.5.

    Notes: set 2, ch. 3 (AUC)

    >>> roc_auc(np.array([0, 1, 1]), np.array([0.5, 0.9, 0.5]))
    0.75
    """
    negatives, positives = np.sort(scores[y == 0]), scores[y == 1]
    below = np.searchsorted(negatives, positives, side="left")
    tied = np.searchsorted(negatives, positives, side="right") - below
    return float(np.mean(below + tied / 2) / len(negatives))


@exercise(points=2)
def cost_curve(
    fpr: np.ndarray, tpr: np.ndarray, priors: np.ndarray, cost_fn: float, cost_fp: float
) -> tuple[np.ndarray, np.ndarray]:
    r"""Find the minimum cost among several classifiers as the prior of the positive class varies.

    `fpr` and `tpr` have shape `(K,)` and describe $K ≥ 1$ classifiers, such as the points of an ROC
    curve. `priors` has shape `(Q,)`: each entry is a probability $p$ of the positive class, with
    $0 ≤ p ≤ 1$. A false negative costs $c_{FN}$ (`cost_fn`) and a false positive costs $c_{FP}$
    (`cost_fp`). Both costs are positive.

    Return `(x, cost)`, each of shape `(Q,)`. For each $p$, `x` is the probability cost, and `cost`
    is the minimum normalised cost among the $K$ classifiers:

    $$x = \frac{p \, c_{FN}}{p \, c_{FN} + (1 - p) \, c_{FP}}$$

    $$\text{cost} = \min_k [(1 - \text{tpr}_k) \, x + \text{fpr}_k \, (1 - x)]$$

    Use only the given classifiers.

    Notes: set 2, ch. 3 (代价曲线)

    >>> cost_curve(np.array([0.0, 0.5]), np.array([0.5, 1.0]), np.array([0.5]), 3.0, 1.0)
    (array([0.75]), array([0.125]))
    """
    x = priors * cost_fn / (priors * cost_fn + (1 - priors) * cost_fp)
    lines = np.outer(1 - tpr, x) + np.outer(fpr, 1 - x)
    return x, lines.min(axis=0)


@exercise(points=3)
def binomial_error_test(n: int, epsilon0: float, alpha: float) -> tuple[np.ndarray, int, float]:
    r"""Find how many test errors are compatible with a true error rate of at most epsilon0.

    `epsilon0` is $ε_0$ and `alpha` is $α$. Both are strictly between 0 and 1. At the error rate
    $ε_0$, the number $E$ of errors among $n$ independent test samples is binomial:

    $$P(E = i) = \binom{n}{i} ε_0^i (1 - ε_0)^{n - i}$$

    Return `(pmf, c, tail)`. `pmf` has shape `(n + 1,)` and contains $P(E = i)$ for $i = 0, …, n$.
    `c` is the smallest count from 0 to $n$ with $P(E > c) < α$, and `tail` is that $P(E > c)$. The
    hypothesis is rejected when more than $c$ errors are observed.

    $n$ can be as large as 1,200, where the binomial coefficient overflows a float.

    Notes: set 2, ch. 3 (二项检验)
    The notes differ: they look for the largest ε whose tail from ε0·n + 1 is below α. The rate
    must stay at ε0, and it is the start of the tail that moves.

    >>> pmf, c, tail = binomial_error_test(2, 0.5, 0.3)
    >>> np.round(pmf, 3).tolist(), c, round(tail, 3)
    ([0.25, 0.5, 0.25], 1, 0.25)
    """
    i = np.arange(n + 1)
    log_factorials = np.array([math.lgamma(count + 1) for count in i])
    log_ways = log_factorials[n] - log_factorials[i] - log_factorials[n - i]
    pmf = np.exp(log_ways + i * np.log(epsilon0) + (n - i) * np.log1p(-epsilon0))
    tails = np.cumsum(pmf[::-1])[::-1] - pmf
    c = int(np.argmax(tails < alpha))
    return pmf, c, float(tails[c])


@exercise(points=1)
def error_rate_t_test(errors: np.ndarray, epsilon0: float, critical: float) -> tuple[float, bool]:
    r"""Test whether a learner's true error rate is epsilon0.

    `errors` contains $k ≥ 2$ measured error rates $e_i$, not all equal, with mean $μ$. `epsilon0`
    is $ε_0$. The statistic $t$ is signed:

    $$t = \frac{\sqrt{k} (μ - ε_0)}{σ}, \quad σ^2 = \frac{1}{k - 1} ∑_i (e_i - μ)^2$$

    `critical` is the two-sided critical value of the t distribution with $k - 1$ degrees of
    freedom. Return `(t, rejected)`, where `rejected` is true exactly when $|t|$ is greater than
    `critical`.

    Notes: set 2, ch. 3 (t 检验)
    The notes differ: a slide compares |μ - ε0| with the critical value. Compare |t| with it.

    >>> t, rejected = error_rate_t_test(np.array([0.2, 0.4]), 0.1, 12.706)
    >>> round(t, 3), rejected
    (2.0, False)
    """
    t = float(np.sqrt(len(errors)) * (errors.mean() - epsilon0) / errors.std(ddof=1))
    return t, abs(t) > critical


@exercise(points=2)
def paired_t_test(a: np.ndarray, b: np.ndarray, critical: float) -> tuple[float, str]:
    r"""Test whether one of two learners is significantly better.

    `a[i]` and `b[i]` are the error rates of learners A and B on the same fold $i$, for $k ≥ 2$
    folds. Let $μ$ be the mean of the differences `a[i] - b[i]`, and $σ$ their standard deviation
    with divisor $k - 1$. The statistic $t$ is signed:

    $$t = \frac{\sqrt{k} \, μ}{σ}$$

    If `a` and `b` are equal on every fold, $t$ is 0. Otherwise the differences are not all equal.

    `critical` is the two-sided critical value of the t distribution with $k - 1$ degrees of
    freedom. Return `(t, better)`. If $|t|$ is greater than `critical`, `better` is `"A"` or `"B"`,
    whichever has the lower mean error. Otherwise it is `"neither"`.

    Notes: set 2, ch. 3 (成对 t 检验, 交叉验证 t 检验)

    >>> t, better = paired_t_test(np.array([0.1, 0.3]), np.array([0.2, 0.5]), 12.706)
    >>> round(t, 3), better
    (-3.0, 'neither')
    """
    gaps = a - b
    t = float(np.sqrt(len(gaps)) * gaps.mean() / gaps.std(ddof=1)) if gaps.any() else 0.0
    lower = "A" if a.mean() < b.mean() else "B"
    return t, lower if abs(t) > critical else "neither"


@exercise(points=2)
def bias_variance_decomposition(
    predictions: np.ndarray, truth: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    r"""Decompose a learner's expected squared error into three terms, at each of Q inputs.

    `predictions` has shape `(T, Q)`: a row contains the outputs of the model trained on one of $T$
    training sets. `truth` has shape `(Q,)` and contains the noise-free values. `labels` has shape
    `(R, Q)`: a column contains $R$ noisy measurements at one input, whose mean is its true value.
    $T$ or $R$ may be 1.

    Return `(bias_squared, variance, noise, error)`, each of shape `(Q,)`. At one input, let $f_t$
    be the $T$ outputs, $m$ their mean, $y_r$ the $R$ labels and $y$ the true value:

    $$\text{bias}^2 = (m - y)^2$$

    $$\text{variance} = \frac{1}{T} ∑_t (f_t - m)^2$$

    $$\text{noise} = \frac{1}{R} ∑_r (y_r - y)^2$$

    $$\text{error} = \frac{1}{T R} ∑_t ∑_r (f_t - y_r)^2$$

    Notes: set 2, ch. 3 (偏差-方差分解)

    >>> bias_variance_decomposition(np.array([[1.0], [5.0]]), np.zeros(1), np.array([[-1.0], [1]]))
    (array([9.]), array([4.]), array([1.]), array([14.]))
    """
    bias_squared = (predictions.mean(axis=0) - truth) ** 2
    variance = predictions.var(axis=0)
    noise = np.mean((labels - truth) ** 2, axis=0)
    return bias_squared, variance, noise, bias_squared + variance + noise


@exercise(points=4)
def nested_cross_validation(
    X: np.ndarray,
    y: np.ndarray,
    folds: np.ndarray,
    learner: Callable[..., np.ndarray],
    settings: list[int],
) -> tuple[np.ndarray, np.ndarray]:
    """Tune a classifier of real flowers and wines, and test it on data not used for tuning.

    `X` has shape `(N, d)` and `y` has shape `(N,)`. `folds` has shape `(N,)` and contains each
    sample's fold. Every fold from 0 to $k - 1$ occurs, $k ≥ 3$, and the sizes may differ.
    `learner(X_train, y_train, X_test, s)` trains a classifier with the setting `s`, such as a
    number of neighbours, and returns its predicted classes for the rows of `X_test`. It does not
    depend on the order of the training rows.

    For each fold $i$, do the following in this order:

    - Hold out fold $i$. Evaluate each of the `settings` by cross-validation on the other $k - 1$
      folds: each of them is classified by a model trained on the remaining $k - 2$.
    - Choose the setting with the fewest misclassified samples, summed over all $k - 1$ folds. On a
      tie, choose the setting that is listed first.
    - Train with that setting on all $k - 1$ folds, and compute the fraction of fold $i$ that is
      misclassified.

    Return `(chosen, errors)`, each of shape `(k,)`: the chosen settings themselves, and those
    fractions.

    Notes: set 2, ch. 3 (验证集, 测试集, 交叉验证法)

    >>> def always(X_train, y_train, X_test, s):
    ...     return np.full(len(X_test), s)
    >>> y, folds = np.array([1, 1, 0]), np.array([0, 1, 2])
    >>> nested_cross_validation(np.zeros((3, 1)), y, folds, always, [0, 1])
    (array([0, 0, 1]), array([1., 1., 1.]))
    """

    def wrong(train: np.ndarray, test: np.ndarray, setting: int) -> int:
        return np.sum(learner(X[train], y[train], X[test], setting) != y[test])

    chosen, failures = [], []
    for outer in np.unique(folds):
        rest = folds != outer
        inner = [folds == other for other in np.unique(folds[rest])]
        totals = [sum(wrong(rest & ~part, part, s) for part in inner) for s in settings]
        best = settings[np.argmin(totals)]
        chosen.append(best)
        failures.append(wrong(rest, ~rest, best))
    return np.array(chosen), np.array(failures) / np.bincount(folds)
