"""Chapter 1: Foundations of learning.

Samples are rows: `X` has shape `(N, d)`. Classes and features are indexed from 0. Logarithms are
natural. "Set 2" in a reference to the notes means the second set of lecture notes.
"""

import itertools
import math
from collections.abc import Callable

import numpy as np

from grader import exercise


@exercise(points=1)
def hypothesis_space_size(n_values: list[int]) -> int:
    """Count the conjunctive hypotheses over some discrete attributes.

    There is at least one attribute, and attribute $k$ has `n_values[k]` ≥ 1 possible values. For
    each attribute, a hypothesis has either one value or the wildcard `*`, which matches any value.
    The two count as different even if the attribute has only one value. One further hypothesis, the
    empty hypothesis, matches nothing. Return the number of hypotheses.

    Notes: set 2, ch. 2 (假设空间)

    >>> hypothesis_space_size([2, 4])
    16
    """
    return math.prod(n + 1 for n in n_values) + 1


@exercise(points=1)
def average_losses(y: np.ndarray, predicted: np.ndarray) -> tuple[float, float, float]:
    """Average the 0-1, squared and absolute losses of some predictions.

    `y` and `predicted` have shape `(N,)`, with $N ≥ 1$, and contain integers or real numbers.
    Return `(zero_one, squared, absolute)`, each a mean over the $N$ samples. For a target $y$ and a
    prediction $f$:

    - The 0-1 loss is 0 if they are exactly equal, and 1 otherwise.
    - The squared loss is $(y - f)^2$.
    - The absolute loss is $|y - f|$.

    Notes: set 2, ch. 2 (损失函数)
    The notes differ: they print 2 for the 0-1 loss of a right prediction, and they divide a test
    error by the size of the training set instead of the test set.

    >>> average_losses(np.array([1, 4]), np.array([1, 1]))
    (0.5, 4.5, 1.5)
    """
    errors = y - predicted
    zero_one = np.mean(errors != 0)
    return float(zero_one), float(np.mean(errors**2)), float(np.mean(np.abs(errors)))


@exercise(points=1)
def average_log_loss(y: np.ndarray, probabilities: np.ndarray) -> float:
    r"""Average the logarithmic loss of a model that predicts probabilities.

    `y` has shape `(N,)` and contains classes from 0 to $M - 1$. `probabilities` has shape `(N, M)`,
    and its row $n$ is the model's distribution $P(\text{class} | x_n)$. Return

    $$-\frac{1}{N} ∑_n \ln P(y_n | x_n)$$

    The true class always has a positive probability, which may be very small: do not clip it or add
    a constant to it. Other classes may have probability 0.

    Notes: set 2, ch. 2 (损失函数)
    The notes differ: they once write a conditional model as P(X|Y). It is P(Y|X).

    >>> round(average_log_loss(np.array([1]), np.array([[0.75, 0.25]])), 3)
    1.386
    """
    of_truth = probabilities[np.arange(len(y)), y]
    return float(-np.log(of_truth).mean())


@exercise(points=1)
def generalisation_gap_bound(n_hypotheses: int, n_samples: int, delta: float) -> float:
    r"""Bound how far the true error of a classifier can exceed its training error.

    The classifier is one of $H ≥ 1$ hypotheses, and is trained on $N ≥ 1$ independent samples.
    `n_hypotheses` is $H$, `n_samples` is $N$, and `delta` is $δ$, with $0 < δ < 1$. With
    probability at least $1 - δ$, all $H$ classifiers simultaneously satisfy
    $\text{true error} ≤ \text{training error} + ε$, where

    $$ε = \sqrt{\frac{\ln H + \ln(1/δ)}{2N}}$$

    Return $ε$, even if it exceeds 1, where the bound is uninformative.

    Notes: set 2, ch. 2 (泛化能力), where H is called d

    >>> round(generalisation_gap_bound(10, 50, 0.1), 3)
    0.215
    """
    return math.sqrt((math.log(n_hypotheses) - math.log(delta)) / (2 * n_samples))


@exercise(points=2)
def empirical_and_structural_risk(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, lam: float
) -> tuple[float, float]:
    r"""Compute the empirical and structural risks of a linear model under the squared loss.

    `X` has shape `(N, d)`, `y` has shape `(N,)` and `w` has shape `(d,)`. The model is
    $f(x) = w^T x + b$, and `lam` is the regularisation coefficient $λ ≥ 0$. Return
    `(empirical, structural)`:

    $$\text{empirical} = \frac{1}{N} ∑_n (y_n - f(x_n))^2$$

    $$\text{structural} = \text{empirical} + λ ‖w‖^2$$

    The bias is not penalised, and neither term has a factor $1/2$.

    Notes: 5.2.3 and set 2, ch. 2 (经验风险, 结构风险)

    >>> X, y = np.array([[0.0], [1.0]]), np.array([1.0, 1.0])
    >>> empirical_and_structural_risk(X, y, np.array([2.0]), 1.0, 0.25)
    (2.0, 3.0)
    """
    residuals = y - (X @ w + b)
    empirical = float(np.mean(residuals**2))
    penalty = lam * (w @ w)
    return empirical, float(empirical + penalty)


@exercise(points=2)
def bayes_rule_and_error(joint: np.ndarray) -> tuple[np.ndarray, float]:
    """Find the best classifier for a known joint distribution, and its error rate.

    `joint` has shape `(n, M)` and sums to 1: `joint[i, j]` is the probability that the input is $i$
    and the class is $j$. Return `(decisions, error)`:

    - `decisions` has shape `(n,)`, and `decisions[i]` is the class with the largest posterior at
      input $i$. Any of several tied classes is accepted, and so is any class for an input of
      probability 0.
    - `error` is the Bayes error: the probability that the decision differs from the class, when the
      input and the class are drawn from `joint`.

    Notes: 5.2.2 (分类问题的最优函数)
    The notes differ: they write the classifier as the max of the posterior. It is the argmax.

    >>> bayes_rule_and_error(np.array([[0.5, 0.125], [0.125, 0.25]]))
    (array([0, 1]), 0.25)
    """
    decisions = joint.argmax(axis=1)
    right = joint.max(axis=1).sum()
    return decisions, float(1 - right)


@exercise(points=2)
def best_regressor(joint: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, float]:
    r"""Find the function of minimum expected squared loss for a known joint distribution.

    `joint` has shape `(n, k)` and sums to 1: `joint[i, j]` is the probability $P(i, j)$ that the
    input is $i$ and the target is $v_j$. `values` has shape `(k,)` and contains the $v_j$. Entries
    may be 0, but every input has a positive probability.

    Return `(f, risk)`. `f` has shape `(n,)` and contains the conditional means, and `risk` is their
    expected squared loss:

    $$f_i = ∑_j v_j P(j | i)$$

    $$\text{risk} = ∑_i ∑_j P(i, j) (f_i - v_j)^2$$

    Notes: 5.2.2 (回归问题的最优函数)

    >>> best_regressor(np.array([[0.25, 0.25], [0.0, 0.5]]), np.array([0.0, 4.0]))
    (array([2., 4.]), 2.0)
    """
    conditional = joint / joint.sum(axis=1, keepdims=True)
    f = conditional @ values
    losses = (f[:, None] - values) ** 2
    return f, float(np.sum(joint * losses))


@exercise(points=3, same="set")
def version_space(
    values: list[list[str]], examples: list[list[str]], labels: list[str], target: str
) -> set[tuple[str, ...]]:
    """List the conjunctive hypotheses that are consistent with every training example.

    `values[k]` lists the possible values of attribute $k$. Each example has one value for each
    attribute. It is positive if its label equals `target`, and negative otherwise. A hypothesis is
    a tuple with one entry for each attribute: one of its values, or `"*"`. It matches an example
    when every entry is `"*"` or equals the example's value.

    Return the set of all hypotheses that match every positive example and no negative example. The
    set may be empty. There may be no positive examples, or no negative ones. Never include the
    empty hypothesis, which matches nothing and has no tuple.

    Notes: set 2, ch. 2 (假设空间, 版本空间)
    The notes differ: they list one of the seven hypotheses for the tangerine, and a slide offers
    (long, *, *) for the orange, although it misses the round orange.

    >>> values, examples = [["red", "green"], ["big", "small"]], [["red", "big"], ["green", "big"]]
    >>> sorted(version_space(values, examples, ["ripe", "unripe"], "ripe"))
    [('red', '*'), ('red', 'big')]
    """

    def matches(hypothesis: tuple[str, ...], example: list[str]) -> bool:
        return all(entry in ("*", example[k]) for k, entry in enumerate(hypothesis))

    wanted = [label == target for label in labels]
    hypotheses = itertools.product(*[[*options, "*"] for options in values])
    return {h for h in hypotheses if [matches(h, x) for x in examples] == wanted}


@exercise(points=3)
def no_free_lunch_errors(
    p: np.ndarray, seen: np.ndarray, learner: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, float]:
    """Measure a learner's error outside the training set for every possible target.

    The inputs are 0 to $n - 1$, with $n ≤ 5$, and `p`, of shape `(n,)`, contains their
    probabilities. `seen` is an integer array of the training inputs: at least one, all distinct, in
    any order. There are $2^n$ target functions. Target $t$ labels input $i$ with bit $i$ of $t$,
    where bit 0 is the least significant. With $n = 3$, target 6 gives inputs 0, 1 and 2 the labels
    0, 1 and 1.

    For each target, call `learner` with an array of the labels of the training inputs, in the order
    of `seen`. It returns an `(n,)` array with a 0 or 1 for every input, and may be wrong even on a
    training input. The target's error is the sum of `p[i]` over the inputs outside `seen` that the
    learner misclassifies. Do not renormalise `p`.

    Return `(errors, total)`: the $2^n$ errors as a 1-D array indexed by $t$, and their sum. For any
    learner, the total is $2^{n-1}$ times the probability of the inputs outside `seen`.

    Notes: set 2, ch. 2 (没有免费的午餐定理)

    >>> no_free_lunch_errors(np.array([0.75, 0.25]), np.array([0]), lambda y: np.repeat(y, 2))
    (array([0.  , 0.25, 0.25, 0.  ]), 0.5)
    """
    inputs = np.arange(len(p))
    targets = (np.arange(2 ** len(p))[:, None] >> inputs) & 1
    guesses = np.array([learner(labels[seen]) for labels in targets])
    unseen = np.where(np.isin(inputs, seen), 0, p)
    errors = (guesses != targets) @ unseen
    return errors, float(errors.sum())


@exercise(points=3)
def polynomial_fit(x: np.ndarray, y: np.ndarray, degree: int, lam: float = 0.0) -> np.ndarray:
    r"""Fit a polynomial by least squares, with an optional penalty on its coefficients.

    `x` and `y` have shape `(N,)`. `degree` is $m ≥ 0$, `lam` is $λ$, and the polynomial is
    $f(x) = w_0 + w_1 x + ⋯ + w_m x^m$. Return the `w`, of shape `(degree + 1,)` with the constant
    term first, that minimises

    $$\frac{1}{2} ∑_n (f(x_n) - y_n)^2 + \frac{λ}{2} ‖w‖^2$$

    The constant term is penalised too. With $Φ_{nj} = x_n^j$, the minimiser solves the normal
    equations $(Φ^T Φ + λ I) w = Φ^T y$. If `lam` is 0, `x` has more than `degree` distinct values.

    The tolerance is 1e-5. At degree 9 with little or no penalty the equations are ill-conditioned,
    so only the values of $f$ at the samples are checked, with a tolerance of 0.02.

    Notes: set 2, ch. 2 (多项式曲线拟合, 正则化)
    The notes differ: a slide's w_j = Σ x y / Σ x^(j+1) is not the least-squares solution. Its
    column headed M = 6 is the cubic, and its column for ln λ = 0 uses ten times that penalty.

    >>> polynomial_fit(np.array([0.0, 1.0, 2.0]), np.array([1.0, 3.0, 5.0]), 1).round(3)
    array([1., 2.])
    """
    Phi = np.vander(x, degree + 1, increasing=True)
    # The penalty enters as extra rows, because forming ΦᵀΦ would square the condition number.
    prices = np.sqrt(lam) * np.eye(degree + 1)
    goals = np.concatenate([y, np.zeros(degree + 1)])
    return np.linalg.lstsq(np.vstack([Phi, prices]), goals)[0]


@exercise(points=3)
def polynomial_error_curve(
    x: np.ndarray, y: np.ndarray, x_test: np.ndarray, y_test: np.ndarray, max_degree: int
) -> tuple[np.ndarray, np.ndarray]:
    r"""Compute the training and test errors of polynomial fits as the degree increases.

    `x` and `y` have shape `(N,)`, and `x` has more than `max_degree` ≥ 0 distinct values. `x_test`
    and `y_test` have equal lengths, which may differ from $N$. For each degree from 0 to
    `max_degree` inclusive, fit a polynomial $f$ to `x` and `y` by least squares, with no penalty.
    Its root-mean-square (RMS) error on a set of $n$ samples is

    $$\sqrt{\frac{1}{n} ∑_i (f(x_i) - y_i)^2}$$

    Return `(train_rms, test_rms)`, both of shape `(max_degree + 1,)`.

    The tolerance is 1e-5. Fits above degree 5 are ill-conditioned, so only their training errors
    are checked, with a tolerance of 0.02.

    Notes: set 2, ch. 2 (过拟合, 训练误差和测试误差)
    The notes differ: a slide's training curve is too low by a factor of about √2, and their test
    error divides by the size of the training set instead of the test set.

    >>> x, y = np.array([0.0, 1.0]), np.array([0.0, 2.0])
    >>> np.round(polynomial_error_curve(x, y, np.array([2.0]), np.array([1.0]), 1), 3)
    array([[1., 0.],
           [0., 3.]])
    """
    fits = [polynomial_fit(x, y, degree) for degree in range(max_degree + 1)]

    def rms(inputs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        misses = np.array([np.polyval(w[::-1], inputs) - outputs for w in fits])
        return np.sqrt(np.mean(misses**2, axis=1))

    return rms(x, y), rms(x_test, y_test)


@exercise(points=4)
def learn_threshold_rule(
    X: np.ndarray, y: np.ndarray, thresholds: np.ndarray, delta: float
) -> tuple[tuple[int, float, int], float, float]:
    r"""Classify two kinds of flower or wine by one feature, and bound the true error.

    `X` has shape `(N, d)`, and `y` has shape `(N,)` and contains +1 or -1. `thresholds` has shape
    `(d, T)`: its row $k$ lists the candidate thresholds of feature $k$. A rule
    `(feature, threshold, sign)` predicts `sign`, which is +1 or -1, if `x[feature] > threshold`.
    Otherwise, equality included, it predicts `-sign`. So the hypothesis space has $H = 2dT$ rules.

    Return `(rule, error, bound)`. `rule` has the minimum training error of the $H$ rules, and
    contains the value of its threshold, not the index. Any of several tied rules is accepted.
    `error` is the fraction of the $N$ samples that it misclassifies. `delta` is $δ$, with
    $0 < δ < 1$, and the bound is not capped at 1:

    $$\text{bound} = \text{error} + \sqrt{\frac{\ln H + \ln(1/δ)}{2N}}$$

    If the thresholds were fixed before the samples were drawn, the rule's true error is at most
    this bound with probability at least $1 - δ$.

    Notes: set 2, ch. 2 (经验风险最小化, 泛化能力)

    >>> X, y = np.array([[1.0], [3.0]]), np.array([1, -1])
    >>> rule, error, bound = learn_threshold_rule(X, y, np.array([[0.0, 2.0]]), 0.5)
    >>> rule, error, round(bound, 3)
    ((0, 2.0, -1), 0.0, 0.721)
    """
    signs = (1, -1)
    sides = np.where(X[:, :, None] > thresholds, 1, -1)
    rates = np.array([np.mean(sign * sides != y[:, None, None], axis=0) for sign in signs])
    s, k, t = np.unravel_index(rates.argmin(), rates.shape)
    error = float(rates[s, k, t])
    gap = generalisation_gap_bound(rates.size, len(X), delta)
    return (int(k), float(thresholds[k, t]), signs[s]), error, error + gap
