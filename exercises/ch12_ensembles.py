"""Chapter 12: Ensembles.

Samples are rows: `X` has shape `(N, d)`. An ensemble has $T$ members. Classes, features and members
are indexed from 0, but boosting labels its two classes -1 and +1. Logarithms are natural.

A split `(j, t)`, called a cut in some names, puts the samples with $x_j ≤ t$ on its left and the
others on its right. Here $x_j$ is feature $j$ of a sample. The candidate splits of a set of samples
have $t$ midway between two adjacent distinct values of feature $j$ in that set, so neither side is
empty and a constant feature has no candidates.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np


def complexity_question() -> set[str]:
    """State how a model's complexity usually affects its bias and variance.

    Return the set of the letters of all true statements.

    - A. A model that is too simple has a high variance.
    - B. A model that is too simple has a high bias.
    - C. A model that is too complex has a high variance.
    - D. A model that is too complex has a high bias.
    - E. Overfitting is associated with a high bias and a low variance.
    - F. Underfitting is associated with a high bias and a low variance.

    Notes: chapter 12, homework 1 (偏差, 方差)

    >>> set(complexity_question()) <= set("ABCDEF")
    True
    """
    raise NotImplementedError


def fit_regimes(complexities: np.ndarray, validation_errors: np.ndarray) -> list[str]:
    """Determine from a validation curve which models underfit and which overfit.

    Both arrays have shape `(K,)`, with $K ≥ 1$, and describe $K$ models in any order. The
    complexities, such as tree depths, are all different. The best model has the lowest validation
    error, and among equal errors the lowest complexity. Simpler models than that one underfit, and
    more complex ones overfit. Return `"under"`, `"best"` or `"over"` for each model, in the given
    order.

    Notes: chapter 12, homework 2 (欠拟合, 过拟合, 校验误差)

    >>> fit_regimes(np.array([9, 1, 4]), np.array([0.3, 0.4, 0.1]))
    ['over', 'under', 'best']
    """
    raise NotImplementedError


def remedies_question() -> set[str]:
    """Match the remedies to underfitting and overfitting.

    Return the set of the letters of all correct recommendations.

    - A. To reduce underfitting, increase the model's capacity.
    - B. To reduce underfitting, add dropout.
    - C. To reduce underfitting, weaken the penalty on the weights.
    - D. To reduce underfitting, train for longer.
    - E. To reduce overfitting, collect more training data.
    - F. To reduce overfitting, train until the training error is 0.
    - G. To reduce overfitting, strengthen the penalty on the weights.
    - H. To reduce overfitting, increase the model's capacity.

    Notes: chapter 12, homework 2 (缓解过拟合, 欠拟合)
    The notes differ: a wrong character makes one remedy read "raise or lower" the complexity.
    Only one of the two helps.

    >>> set(remedies_question()) <= set("ABCDEFGH")
    True
    """
    raise NotImplementedError


def ensemble_vote(predictions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Combine classifiers by a weighted vote.

    `predictions` has shape `(T, Q)`: entry `[t, q]` is the class that member $t$ predicts for query
    $q$. `weights` has shape `(T,)` and is positive, but need not sum to 1. The support of a class
    is the total weight of the members that predict it. Return, with shape `(Q,)`, the class with
    the largest support for each query, even if that is less than half. Any of several tied classes
    is accepted.

    Notes: 12.1 (加权投票)

    >>> ensemble_vote(np.array([[0, 2], [1, 2], [1, 0]]), np.array([3.0, 1.0, 1.0]))
    array([0, 2])
    """
    raise NotImplementedError


def majority_vote_error(n_members: int, error: float) -> float:
    r"""Compute the error probability of a majority vote of independent binary classifiers.

    Each of $T$ = `n_members` classifiers, with $1 ≤ T ≤ 200$, is wrong with probability $e$ =
    `error`, independently of the others, and $0 ≤ e ≤ 1$. So exactly $i$ of them are wrong with
    probability

    $$\binom{T}{i} e^i (1 - e)^{T - i}$$

    The vote is wrong if more than half of them are. A tied vote is decided by a fair coin. Return
    the probability that the vote is wrong.

    Notes: 12.1 (集成学习, 多数投票)

    >>> majority_vote_error(3, 0.25)
    0.15625
    """
    raise NotImplementedError


def bagged_regression(
    X: np.ndarray,
    y: np.ndarray,
    bags: np.ndarray,
    learner: Callable[..., np.ndarray],
    queries: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Apply bagging to a given regression learner.

    `X` has shape `(N, d)`, `y` `(N,)` and `queries` `(Q, d)`. `bags` has shape `(T, B)`, with
    $T ≥ 1$: row $t$ lists the indices of the $B$ samples that were drawn for member $t$. A sample
    that is listed twice is used twice. `learner(X_train, y_train, queries)` trains one member and
    returns its $Q$ outputs.

    Return `(mean, variance)`, each of shape `(Q,)`. The mean of the $T$ outputs at each query is
    the ensemble's prediction. Their variance, with divisor $T$, measures the disagreement between
    members.

    Notes: 12.2 (Bagging, 自助采样)

    >>> def average(X_train, y_train, queries):
    ...     return np.full(len(queries), y_train.mean())
    >>> X, y, bags = np.zeros((2, 1)), np.array([0.0, 8.0]), np.array([[0, 0], [0, 1]])
    >>> bagged_regression(X, y, bags, average, np.zeros((1, 1)))
    (array([2.]), array([4.]))
    """
    raise NotImplementedError


def out_of_bag_error(predictions: np.ndarray, bags: np.ndarray, y: np.ndarray) -> tuple[float, int]:
    """Estimate the error of bagged classifiers without a validation set.

    `y` has shape `(N,)` and contains the classes of the training samples. `predictions` has shape
    `(T, N)`: entry `[t, i]` is the class that member $t$ predicts for sample $i$. `bags` has shape
    `(T, B)`: row $t$ lists the indices of the samples on which member $t$ was trained, with
    duplicates.

    Classify each sample by a vote among the members that were not trained on it. The class with the
    most votes wins, and in a tie the lowest class wins. Skip a sample that is in every bag; at
    least one is not. Return `(error, n_scored)`: the fraction of the classified samples that are
    misclassified, and the number of classified samples.

    Notes: 12.2 (包外估计)

    >>> predictions, bags = np.array([[0, 1, 0], [0, 1, 1]]), np.array([[0, 1, 1], [0, 0, 2]])
    >>> out_of_bag_error(predictions, bags, np.array([0, 1, 1]))
    (0.5, 2)
    """
    raise NotImplementedError


def tuning_question() -> str:
    """Choose the more suitable way to tune the depth of bagged trees. Return `"A"` or `"B"`.

    Take the computational cost into account.

    - A. Cross-validation.
    - B. The out-of-bag estimate.

    Notes: chapter 12, homework 7 (超参调优)

    >>> tuning_question() in ("A", "B")
    True
    """
    raise NotImplementedError


def adaboost_round(
    weights: np.ndarray, y: np.ndarray, predictions: np.ndarray
) -> tuple[float, np.ndarray]:
    r"""Run one round of AdaBoost, given the weak learner's predictions.

    All three arrays have shape `(N,)`. The sample weights $w_i$ are non-negative and sum to 1. `y`
    and `predictions` contain -1 or +1, and $h_i$ is `predictions[i]`. Let $e$ be the total weight
    of the misclassified samples, with $0 < e < 1$. Return `(alpha, new_weights)`: the learner's
    coefficient $α$, and the new sample weights $w'_i$, which sum to 1:

    $$α = \frac{1}{2} \ln \frac{1 - e}{e}$$

    $$w'_i ∝ w_i \exp(-α y_i h_i)$$

    The same formulas apply for $e > 1/2$, where $α$ is negative.

    Notes: 12.3, homework 4 (AdaBoost)

    >>> y, predictions = np.array([1, -1]), np.array([1, 1])
    >>> alpha, new_weights = adaboost_round(np.array([0.8, 0.2]), y, predictions)
    >>> round(alpha, 3), np.round(new_weights, 3).tolist()
    (0.693, [0.5, 0.5])
    """
    raise NotImplementedError


def weighted_stump(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> tuple[int, float, int, float]:
    """Find the decision stump with the minimum weighted error.

    `X` has shape `(N, d)`, and at least one feature is not constant. `y` has shape `(N,)` and
    contains -1 or +1. The sample weights have shape `(N,)`, are positive and sum to 1.

    A stump `(j, t, sign)` predicts `sign` where `x[j] > t` and `-sign` elsewhere. `sign` is -1 or
    +1, and `t` is midway between two adjacent distinct values of feature `j`. Its error is the
    total weight of the samples that it misclassifies. Return `(j, t, sign, error)` for the best
    stump. Any of several tied stumps is accepted.

    Notes: 12.3 (弱学习器, 决策树桩)

    >>> X, y = np.array([[1.0], [2.0], [4.0]]), np.array([-1, 1, -1])
    >>> weighted_stump(X, y, np.array([0.125, 0.5, 0.375]))
    (0, 3.0, -1, 0.125)
    """
    raise NotImplementedError


def adaboost_staged_scores(
    X: np.ndarray, stumps: list[tuple[int, float, int]], alphas: np.ndarray
) -> np.ndarray:
    """Compute the scores of a boosted classifier after each round.

    `X` has shape `(N, d)`. `stumps` lists $T ≥ 1$ triples `(j, t, sign)`. Each represents the
    function $h(x)$ that is `sign` where `x[j] > t`, and `-sign` elsewhere, including where `x[j]`
    equals `t`. `alphas` has shape `(T,)` and contains their coefficients $α_0, …, α_{T-1}$. Return
    a `(T, N)` array whose row $r$ contains each sample's score after rounds 0 to $r$:

    $$α_0 h_0(x) + … + α_r h_r(x)$$

    The sign of a score is the predicted class.

    Notes: 12.3, homework 4 (加权求和)

    >>> stumps, alphas = [(0, 1.5, 1), (0, 0.5, -1)], np.array([2.0, 0.5])
    >>> adaboost_staged_scores(np.array([[1.0], [2.0]]), stumps, alphas).tolist()
    [[-2.0, 2.0], [-2.5, 1.5]]
    """
    raise NotImplementedError


def adaboost_train(
    X: np.ndarray, y: np.ndarray, rounds: int
) -> tuple[list[tuple[int, float, int]], np.ndarray]:
    r"""Boost decision stumps with AdaBoost.

    `X` has shape `(N, d)`, and at least one feature is not constant. `y` has shape `(N,)` and
    contains -1 or +1. A stump `(j, t, sign)` is the function $h(x)$ that is `sign` where `x[j] > t`
    and `-sign` elsewhere, with `t` midway between two adjacent distinct values of feature `j`.

    Start with equal sample weights that sum to 1. Repeat these three steps `rounds` times, where
    `rounds` is at least 1:

    - Select the stump whose misclassified samples have the minimum total weight $e$. Any of several
      tied stumps is accepted.
    - Give it the coefficient $α = \frac{1}{2} \ln \frac{1 - e}{e}$.
    - Multiply each sample's weight by $\exp(-α y h(x))$, and normalise the weights to sum to 1.

    Continue even when the ensemble classifies every sample correctly. But if a single stump does
    so, return only that stump, with a coefficient of 1. Return `(stumps, alphas)`: the list of
    triples and the array of their coefficients, in the order of the rounds.

    Notes: 12.3, homework 4 (AdaBoost 的流程)

    >>> X, y = np.array([[0.0], [1.0], [2.0], [3.0], [4.0]]), np.array([1, -1, -1, 1, 1])
    >>> stumps, alphas = adaboost_train(X, y, 2)
    >>> [float(t) for j, t, sign in stumps], np.round(alphas, 3).tolist()
    ([2.5, 0.5], [0.693, 0.549])
    """
    raise NotImplementedError


def best_regression_cut(X: np.ndarray, y: np.ndarray) -> tuple[int, float, float] | None:
    r"""Find the first split of a regression tree.

    `X` has shape `(N, d)` and `y` `(N,)`. A split `(j, t)` puts the samples with `x[j] <= t` on its
    left, and `t` is midway between two adjacent distinct values of feature `j`. Each side predicts
    the mean of its own `y`. With $\hat{y}_i$ the prediction for sample $i$, the error of the split
    is a sum over all samples, not a mean:

    $$∑_i (y_i - \hat{y}_i)^2$$

    Return `(j, t, error)` for the split with the minimum error, or `None` if every feature is
    constant. Any of several tied splits is accepted.

    Notes: 12.3 (回归树)

    >>> j, t, error = best_regression_cut(np.array([[1.0], [2.0], [4.0]]), np.array([0.0, 2, 10]))
    >>> int(j), float(t), round(float(error), 3)
    (0, 3.0, 2.0)
    """
    raise NotImplementedError


def grow_regression_tree(
    X: np.ndarray, y: np.ndarray, max_depth: int, min_leaf: int = 1
) -> dict[str, Any]:
    r"""Grow a least-squares regression tree.

    `X` has shape `(N, d)` and `y` `(N,)`. A tree is either a leaf `{"value": v}` or an internal
    node `{"feature": j, "threshold": t, "left": tree, "right": tree}`, with no other keys. Samples
    with `x[j] <= t` go left. The root has depth 0, and `max_depth` may be 0.

    A split is allowed at a node if `t` is midway between adjacent distinct values of feature `j`
    among the node's own samples, and each side gets at least `min_leaf` of them. A node is a leaf
    if its depth is `max_depth`, if its `y` are all equal, or if no split is allowed. Its value is
    the mean of its `y`. Any other node is split, even when that does not reduce the error, by the
    allowed split that minimises

    $$∑_i (y_i - \hat{y}_i)^2$$

    The sum is over both sides, and $\hat{y}_i$ is the mean of `y` on the side of sample $i$. Any of
    several tied best splits is accepted.

    Notes: 12.3 (回归树)

    >>> tree = grow_regression_tree(np.array([[1.0], [2.0], [4.0]]), np.array([0.0, 2, 10]), 1)
    >>> float(tree["threshold"]), float(tree["left"]["value"]), float(tree["right"]["value"])
    (3.0, 1.0, 10.0)
    """
    raise NotImplementedError


def pseudo_residuals(y: np.ndarray, scores: np.ndarray, loss: str) -> np.ndarray:
    r"""Compute the targets to which gradient boosting fits its next tree.

    `y` and `scores` have shape `(N,)`, and `scores` contains the ensemble's current output $F$ for
    each sample. Return, with shape `(N,)`, each sample's $-∂L/∂F$, for the loss $L$ that `loss`
    names:

    - `"squared"`: $L = \frac{1}{2} (y - F)^2$.
    - `"absolute"`: $L = |y - F|$, whose derivative is defined as 0 where $F = y$.
    - `"exponential"`: $L = \exp(-y F)$, with $y = ±1$.
    - `"logistic"`: $L = \ln(1 + \exp(-y F))$, with $y = ±1$.

    The logistic result must remain finite and accurate for $|F|$ in the thousands.

    Notes: 12.3 (GBDT, 负梯度)

    >>> pseudo_residuals(np.array([1.0, -1.0]), np.zeros(2), "logistic")
    array([ 0.5, -0.5])
    """
    raise NotImplementedError


def gradient_boosted_fits(X: np.ndarray, y: np.ndarray, rounds: int, rate: float) -> np.ndarray:
    r"""Boost regression stumps under the squared loss.

    `X` has shape `(N, d)`, and at least one feature is not constant. `y` has shape `(N,)` and may
    contain integers. The fit $F$ starts at the mean of `y` for every sample. Each round has three
    steps:

    - Compute the residuals $r = y - F$.
    - Among the splits `x[j] <= t` between distinct values of a feature, find the one that minimises
      $∑_i (r_i - \hat{r}_i)^2$, where $\hat{r}_i$ is the mean of $r$ on the side of sample $i$.
      Tied best splits will always partition the samples identically.
    - Add `rate` times $\hat{r}_i$ to each sample's $F_i$.

    Return an array of shape `(rounds + 1, N)`: row 0 is the initial $F$, and row $m$ is $F$ after
    $m$ rounds. `rounds` may be 0.

    Notes: 12.3 (GBDT, 梯度提升, 学习率)

    >>> gradient_boosted_fits(np.array([[0.0], [1.0]]), np.array([0.0, 8.0]), 2, 0.5).tolist()
    [[4.0, 4.0], [2.0, 6.0], [1.0, 7.0]]
    """
    raise NotImplementedError


def bagging_or_boosting_question() -> set[str]:
    """Compare bagging with boosting.

    Return the set of the letters of all true statements.

    - A. Boosting can train all of its members in parallel.
    - B. Bagging can train all of its members in parallel.
    - C. Bagging mainly reduces the bias, and boosting the variance.
    - D. Boosting gives more weight to the samples that earlier members misclassified.
    - E. Bagging draws hard samples more often than easy ones.
    - F. Wrong labels and outliers usually harm boosting more than bagging.
    - G. Both combine many base learners to reduce the generalisation error.

    Notes: chapter 12, homework 3 (Bagging 和 Boosting 的异同)

    >>> set(bagging_or_boosting_question()) <= set("ABCDEFG")
    True
    """
    raise NotImplementedError


def boosting_trees_question() -> str:
    """Choose the kind of tree that suits boosting. Return `"A"` or `"B"`.

    - A. Deep trees, each a strong learner.
    - B. Shallow trees, each a weak learner.

    Notes: chapter 12, homework 6 (基于树的 Boosting)

    >>> boosting_trees_question() in ("A", "B")
    True
    """
    raise NotImplementedError


def forest_trees_question() -> str:
    """Choose the kind of tree that suits a random forest. Return `"A"` or `"B"`.

    - A. Deep trees, each a strong learner.
    - B. Shallow trees, each a weak learner.

    Notes: chapter 12, homework 5 (随机森林)

    >>> forest_trees_question() in ("A", "B")
    True
    """
    raise NotImplementedError


def random_forest(
    X: np.ndarray, y: np.ndarray, bags: np.ndarray, offers: np.ndarray, queries: np.ndarray
) -> tuple[list[dict[str, Any]], np.ndarray]:
    r"""Grow a random forest on real flowers and wines, from given random draws.

    `X` has shape `(N, d)` and `queries` `(Q, d)`. `y` has shape `(N,)` and contains each class from
    0 to $M - 1$. `bags` has shape `(T, B)`: tree $t$ is grown on the samples that `bags[t]` lists,
    and a sample counts as often as it is listed. A bag may lack a class.

    A tree is either a leaf `{"label": c}` or an internal node
    `{"feature": j, "threshold": t, "left": tree, "right": tree}`, with no other keys. `j` is a
    column index of `X`, and samples with `x[j] <= t` go left. The root is node 0, and node $i$ has
    left child $2i + 1$ and right child $2i + 2$. `offers` has shape `(T, K, m)`: node $i$ of tree
    $t$ may test only the $m$ candidate features that `offers[t, i]` lists.

    A node is a leaf if $i ≥ K$, if its samples are all of one class, or if all its candidate
    features are constant on them. Its label is their most frequent class. Any other node is split,
    even when that does not reduce the impurity, by the split that minimises

    $$N_{\text{left}} G_{\text{left}} + N_{\text{right}} G_{\text{right}}$$

    For each side, $N$ is its number of samples and $G = 1 - ∑_c p_c^2$ is its Gini index, where
    $p_c$ are its class proportions. Thresholds are midway between adjacent distinct values among
    the node's own samples. Any of several tied best splits or tied classes is accepted.

    Return `(trees, shares)`: the list of the $T$ trees, and a `(Q, M)` array whose entry `[q, c]`
    is the fraction of your trees that predict class $c$ for query $q$.

    Notes: 12.2 (随机森林)

    >>> X, y = np.array([[0.0], [2.0], [6.0]]), np.array([0, 1, 1])
    >>> bags, offers = np.array([[0, 1, 1], [0, 0, 2]]), np.zeros((2, 1, 1), int)
    >>> trees, shares = random_forest(X, y, bags, offers, np.array([[2.5]]))
    >>> [float(tree["threshold"]) for tree in trees], shares.tolist()
    ([1.0, 3.0], [[0.5, 0.5]])
    """
    raise NotImplementedError
