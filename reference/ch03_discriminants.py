r"""Chapter 3: Discriminant functions.

Samples are the rows of `X`, of shape `(N, d)`, and may be integers. Classes are indexed from 0,
except that the two-class learners take labels +1 and -1. The augmented sample $\tilde{x}$ is $x$
with a 1 appended, so a weight vector of length $d + 1$ has its bias last and gives $x$ the score
$w^T \tilde{x}$. `X` never contains that 1. "Set 2" in a reference to the notes means the second set
of lecture notes.
"""

import itertools
import math
from typing import Any

import numpy as np

from grader import exercise


def _augment(X: np.ndarray) -> np.ndarray:
    return np.column_stack([X, np.ones(len(X))])


def _signed(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return _augment(X) * y[:, None]


@exercise(points=1)
def discriminant_count(n_classes: int, n_alone: int) -> int:
    """Count the linear discriminants that a mixed multi-class scheme needs.

    Of the `n_classes` classes, `n_alone` are each separated from all the other classes by a
    function of their own. The remaining classes need one function for each unordered pair of them.
    `n_alone` is any integer from 0 to `n_classes`.

    Notes: 3.2.2, homework 1 (多类情况)
    The notes differ: they use one more function for the remaining classes as a group. It is
    redundant, but that count is accepted too when 0 < n_alone < n_classes.

    >>> discriminant_count(4, 0)
    6
    """
    return n_alone + math.comb(n_classes - n_alone, 2)


@exercise(points=1)
def polynomial_weight_count(d: int, degree: int) -> int:
    r"""Count the weights of a full polynomial discriminant in d variables.

    There is one weight for each product of at most $r$ variables, repeats allowed, where $r$ is
    `degree`. The constant term is one of these products. The number of weights is

    $$\frac{(d + r)!}{d! \, r!}$$

    Here $d ≥ 1$ and $r ≥ 0$. The count must be exact even when it is large.

    Notes: 3.3.2, homework 3 (权系数的项数)

    >>> polynomial_weight_count(1, 3)
    4
    """
    return math.comb(d + degree, degree)


@exercise(points=1, same="direction")
def interval_discriminant(low: float, high: float) -> np.ndarray:
    """Separate the outside of an interval from its inside by mapping x to (x², x, 1).

    Given `low < high`, return `w`, of shape `(3,)`, such that $w_0 x^2 + w_1 x + w_2$ is negative
    for `low < x < high`, zero at both endpoints and positive elsewhere. Any positive multiple is
    accepted.

    Notes: 3.3.2 (广义线性判别函数)
    The notes differ: their text puts the inside in the first class too. It is the second.

    >>> w = interval_discriminant(-2.0, 1.0)
    >>> w / w[0]
    array([ 1.,  1., -2.])
    """
    return np.array([1.0, -(low + high), low * high])


@exercise(points=1, same="hyperplane")
def min_distance_boundary(centre1: np.ndarray, centre2: np.ndarray) -> tuple[np.ndarray, float]:
    """Find the boundary of the minimum-distance classifier for two class centres.

    The centres $c_1$ (`centre1`) and $c_2$ (`centre2`) differ and have shape `(d,)`. Return
    `(w, b)`, with `w` of shape `(d,)`, such that $w^T x + b$ is positive exactly where $x$ is
    nearer to $c_1$ than to $c_2$ in Euclidean distance. Expand $‖x - c_2‖^2 - ‖x - c_1‖^2$ to find
    them. Any positive multiple of `(w, b)` is accepted.

    Notes: 3.3.3 (最小距离分类器)

    >>> w, b = min_distance_boundary(np.array([4.0]), np.array([2.0]))
    >>> float(-b / w[0])
    3.0
    """
    w = centre1 - centre2
    return w, float(-w @ (centre1 + centre2) / 2)


@exercise(points=1)
def largest_discriminant_decision(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    r"""Assign each sample to the class whose discriminant is largest.

    Row $i$ of `W`, of shape `(M, d+1)`, is the weight vector $w_i$ of $d_i(x) = w_i^T \tilde{x}$.
    Return the labels, of shape `(N,)`. No sample is left undecided: on a tie, any class with the
    largest value is accepted.

    Notes: 3.2.2, homework 2 (多类情况3)

    >>> W = np.array([[1.0, 0.0], [-1.0, 4.0]])
    >>> largest_discriminant_decision(W, np.array([[1.0], [3.0]]))
    array([1, 0])
    """
    return (_augment(X) @ W.T).argmax(axis=1)


@exercise(points=2)
def one_vs_rest_decision(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    r"""Classify with one discriminant for each class against all the rest.

    Row $i$ of `W`, of shape `(M, d+1)`, is the weight vector $w_i$ of $d_i(x) = w_i^T \tilde{x}$. A
    sample is in class $i$ if $d_i$ is positive and every other discriminant is negative. If there
    is no such class, the sample is undecided and has the label -1. Return the labels, of shape
    `(N,)`. No sample lies exactly on a boundary.

    Notes: 3.2.2, homework 2 (多类情况1)

    >>> W = np.array([[1.0, -2.0], [-1.0, 0.0]])
    >>> one_vs_rest_decision(W, np.array([[3.0], [1.0], [-1.0]]))
    array([ 0, -1,  1])
    """
    claims = _augment(X) @ W.T > 0
    return np.where(claims.sum(axis=1) == 1, claims.argmax(axis=1), -1)


@exercise(points=2)
def pairwise_decision(W: np.ndarray, X: np.ndarray, n_classes: int) -> np.ndarray:
    r"""Classify with one discriminant for each pair of classes.

    `W` has shape `(M(M-1)/2, d+1)`, where $M$ is `n_classes`. Its rows are the weight vectors
    $w_{ij}$ of $d_{ij}(x) = w_{ij}^T \tilde{x}$ for $i < j$, in the order
    $(0, 1), (0, 2), …, (0, M - 1), (1, 2), …$. For the reversed pair, $d_{ji} = -d_{ij}$.

    A sample is in class $i$ if $d_{ij}$ is positive for every other $j$. If there is no such class,
    the sample is undecided and has the label -1. Return the labels, of shape `(N,)`. No sample lies
    exactly on a boundary.

    Notes: 3.2.2, homework 2 (多类情况2)
    The notes differ: their figure's legend has the sign of its first function reversed, and the
    captions of its second and third regions name the wrong functions.

    >>> pairwise_decision(np.array([[1.0, -2.0]]), np.array([[3.0], [1.0]]), 2)
    array([0, 1])
    """
    first, second = np.triu_indices(n_classes, k=1)
    winners = np.where(_augment(X) @ W.T > 0, first, second)
    wins = (winners[:, :, None] == np.arange(n_classes)).sum(axis=1)
    return np.where(wins.max(axis=1) == n_classes - 1, wins.argmax(axis=1), -1)


@exercise(points=2)
def piecewise_linear_decision(centres: np.ndarray, owners: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Classify by the nearest of several centres for each class.

    `centres` has shape `(K, d)`, and centre $k$ belongs to class `owners[k]`. A class may have
    several centres, which makes its boundary piecewise linear. Assign each sample to the class of
    its nearest centre in Euclidean distance. On a tie, any nearest centre is accepted. Return the
    labels, of shape `(N,)`.

    Notes: 3.3.3 (分段线性判别函数)

    >>> centres = np.array([[0.0], [5.0], [10.0]])
    >>> piecewise_linear_decision(centres, np.array([0, 1, 0]), np.array([[4.0], [9.0]]))
    array([1, 0])
    """
    distances = ((X[:, None] - centres) ** 2).sum(axis=2)
    return owners[distances.argmin(axis=1)]


@exercise(points=2)
def monomial_features(X: np.ndarray, degree: int) -> np.ndarray:
    """Map samples to features in which a polynomial discriminant is linear.

    Return an array with $N$ rows and one column for each product of at most `degree` features,
    repeats allowed. Each product appears once, with coefficient 1, and the empty product gives a
    column of ones. Here `degree` ≥ 0. For two features and degree 2 the columns are
    $1, x_1, x_2, x_1^2, x_1 x_2, x_2^2$. Any order of the columns is accepted.

    Notes: 3.3.2 (广义线性判别函数)

    >>> np.sort(monomial_features(np.array([[2.0]]), 3))
    array([[1., 2., 4., 8.]])
    """
    columns = [
        X[:, list(factors)].prod(axis=1)
        for size in range(degree + 1)
        for factors in itertools.combinations_with_replacement(range(X.shape[1]), size)
    ]
    return np.column_stack(columns)


@exercise(points=2)
def fisher_criterion(X1: np.ndarray, X2: np.ndarray, w: np.ndarray) -> float:
    r"""Measure how well a projection separates two classes.

    `X1` and `X2` have shapes `(N1, d)` and `(N2, d)`. Project each sample to the scalar $w^T x$,
    where `w` has shape `(d,)` and any norm. Return

    $$J = \frac{(m_1 - m_2)^2}{s_1 + s_2}$$

    Here $m_i$ is the mean of the projections of class $i$, and $s_i$ is the sum, not the mean, of
    their squared deviations from $m_i$. A class may have a single sample, but $s_1 + s_2$ is
    positive.

    Notes: 3.4.3 (Fisher准则函数)

    >>> fisher_criterion(np.array([[0.0], [2.0]]), np.array([[5.0], [7.0]]), np.array([1.0]))
    6.25
    """
    p1, p2 = X1 @ w, X2 @ w
    within = len(p1) * p1.var() + len(p2) * p2.var()
    return float((p1.mean() - p2.mean()) ** 2 / within)


@exercise(points=2, same="axis")
def fisher_direction(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    """Find the projection that maximises Fisher's criterion.

    `X1` and `X2` have shapes `(N1, d)` and `(N2, d)`, and different means $m_1$ and $m_2$. Return
    `w`, of shape `(d,)`:

    $$w = S_w^{-1} (m_1 - m_2)$$

    Here $S_w = S_1 + S_2$, and $S_i = ∑ (x - m_i)(x - m_i)^T$ over class $i$, with no divisor. A
    class may have a single sample, but $S_w$ is invertible. Any non-zero multiple of `w` is
    accepted.

    Notes: 3.4.4 (Fisher线性判别)

    >>> w = fisher_direction(np.array([[0.0, 0.0], [2.0, 0.0]]), np.array([[4.0, 4.0], [4.0, 8.0]]))
    >>> (w / w[0]).round(3)
    array([1. , 0.5])
    """
    m1, m2 = X1.mean(axis=0), X2.mean(axis=0)
    A, B = X1 - m1, X2 - m2
    return np.linalg.solve(A.T @ A + B.T @ B, m1 - m2)


@exercise(points=3)
def perceptron(
    X: np.ndarray, y: np.ndarray, rate: float = 1.0, max_epochs: int = 1000
) -> np.ndarray:
    r"""Train a two-class perceptron.

    `y` contains +1 and -1, and `rate` is the learning rate $η$. Start from $w = 0$, of shape
    `(d+1,)`, bias last. An epoch visits each sample once, in the order given. Whenever
    $y \, w^T \tilde{x} ≤ 0$, update immediately and continue with the next sample:

    $$w ← w + η y \tilde{x}$$

    Return `w` after the first epoch with no update, or after `max_epochs` epochs, whether or not it
    separates the classes.

    Notes: 3.5.2, homework 4; set 2, ch. 4 (感知器算法)
    The notes differ: their first form of the rule subtracts on every mistake and lets a zero score
    pass for the second class. Add for +1, subtract for -1, and count zero as wrong for both.

    >>> perceptron(np.array([[2.0], [0.0]]), np.array([1, -1]))
    array([ 2., -1.])
    """
    Z = _signed(X, y)
    w = np.zeros(Z.shape[1])
    for _ in range(max_epochs):
        clean = True
        for z in Z:
            if w @ z <= 0:
                w += rate * z
                clean = False
        if clean:
            break
    return w


@exercise(points=2)
def perceptron_mistake_bound(X: np.ndarray, y: np.ndarray, w: np.ndarray) -> float | None:
    r"""Bound the number of updates that the perceptron makes, given one separator.

    `y` contains +1 and -1. `w` has shape `(d+1,)`, bias last, and any non-zero norm. Return
    $(R/γ)^2$, not rounded. $R$ is the largest norm of an augmented sample, and $γ$ is the margin:

    $$R = \max_i ‖\tilde{x}_i‖, \quad γ = \min_i \frac{y_i w^T \tilde{x}_i}{‖w‖}$$

    $‖w‖$ includes the bias. If $γ ≤ 0$, `w` gives no bound: return `None`.

    Notes: set 2, ch. 4 (算法的收敛性)
    The notes differ: their distance of a mistake has |w·x + b|. Keep the sign of the score.

    >>> X, y = np.array([[1.0], [-2.0]]), np.array([1, -1])
    >>> round(perceptron_mistake_bound(X, y, np.array([3.0, 0.0])), 6)
    5.0
    """
    Z = _signed(X, y)
    margin = (Z @ w).min() / np.linalg.norm(w)
    if margin <= 0:
        return None
    return float((Z**2).sum(axis=1).max() / margin**2)


@exercise(points=3)
def dual_perceptron(
    gram: np.ndarray, y: np.ndarray, rate: float = 1.0, max_epochs: int = 1000
) -> tuple[np.ndarray, float]:
    """Train a perceptron from inner products alone.

    `gram` has shape `(N, N)` and contains $G_{ij} = x_i^T x_j$ for samples that are not augmented.
    `y` contains +1 and -1, and `rate` is the learning rate $η$. Start from $α = 0$, of shape
    `(N,)`, and $b = 0$. Sample $i$ has the score

    $$f_i = ∑_j α_j y_j G_{ji} + b$$

    An epoch visits each sample once, in the order given. Whenever $y_i f_i ≤ 0$, immediately add
    $η$ to $α_i$ and $η y_i$ to $b$, and continue with the next sample. Return `(alpha, b)` after
    the first epoch with no update, or after `max_epochs` epochs.

    Notes: set 2, ch. 4 (对偶形式)
    The notes differ: step 4 of their table should read alpha = (1, 0, 3), b = -2.

    >>> dual_perceptron(np.array([[4.0, 0.0], [0.0, 0.0]]), np.array([1, -1]))
    (array([1., 2.]), -1.0)
    """
    alpha, b = np.zeros(len(y)), 0.0
    for _ in range(max_epochs):
        clean = True
        for i in range(len(y)):
            if y[i] * ((alpha * y) @ gram[i] + b) <= 0:
                alpha[i] += rate
                b += rate * y[i]
                clean = False
        if clean:
            break
    return alpha, float(b)


@exercise(points=3)
def multiclass_perceptron(
    X: np.ndarray, y: np.ndarray, rate: float = 1.0, max_epochs: int = 1000
) -> np.ndarray:
    r"""Train one linear discriminant for each class by reward and punishment.

    `y` contains every class from 0 to $M - 1$, and `rate` is the learning rate $η$. Start from `W`
    = 0, of shape `(M, d+1)`, biases last; its row $l$ is $w_l$. An epoch visits each sample once,
    in the order given.

    For a sample of class $i$, first compute all the scores $d_l = w_l^T \tilde{x}$. The competing
    classes are the classes $l ≠ i$ with $d_l ≥ d_i$. If there are any, subtract $η \tilde{x}$ from
    the row of each competing class, and add $η \tilde{x}$ to row $i$ once. The other rows are
    unchanged.

    Return `W` after the first epoch with no update, or after `max_epochs` epochs.

    Notes: 3.5.3, homework 5 (感知器算法的多模式分类)
    The notes differ: their condition for punishing is misprinted, and their program for homework 5
    punishes every other class, competing or not.

    >>> multiclass_perceptron(np.array([[1.0], [-1.0]]), np.array([0, 1]))
    array([[ 2.,  0.],
           [-2.,  0.]])
    """
    samples = _augment(X)
    W = np.zeros((y.max() + 1, samples.shape[1]))
    for _ in range(max_epochs):
        clean = True
        for x, i in zip(samples, y, strict=True):
            scores = W @ x
            rivals = scores >= scores[i]
            rivals[i] = False
            if rivals.any():
                W[rivals] -= rate * x
                W[i] += rate * x
                clean = False
        if clean:
            break
    return W


@exercise(points=2)
def perceptron_criterion_descent(
    X: np.ndarray, y: np.ndarray, start: np.ndarray, rate: float, steps: int
) -> np.ndarray:
    r"""Minimise the perceptron criterion by gradient descent.

    `y` contains +1 and -1, and `rate` is the learning rate $η$. Let $E$ be the set of samples with
    $y_i w^T \tilde{x}_i ≤ 0$. The criterion is a sum, not a mean:

    $$J(w) = -∑_{i ∈ E} y_i w^T \tilde{x}_i$$

    Start from $w$ = `start`, of shape `(d+1,)`, bias last. Each step finds $E$ for the current $w$,
    computes the gradient $∇J$ of the sum over $E$, and replaces $w$ by $w - η ∇J$. If $E$ is empty,
    the gradient is zero. Return `w` after `steps` steps; `steps` may be 0.

    Notes: 3.6.1 (梯度法)

    >>> X, y = np.array([[3.0], [1.0]]), np.array([1, -1])
    >>> perceptron_criterion_descent(X, y, np.array([0.0, 1.0]), 0.25, 1)
    array([-0.25,  0.75])
    """
    Z = _signed(X, y)
    w = start.astype(float)
    for _ in range(steps):
        gradient = -Z[Z @ w <= 0].sum(axis=0)
        w = w - rate * gradient
    return w


@exercise(points=2)
def ho_kashyap_step(
    Z: np.ndarray, targets: np.ndarray, rate: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Take one step of the least-mean-square-error (Ho-Kashyap) algorithm.

    The rows of `Z`, of shape `(N, d+1)`, are already augmented and multiplied by their labels, and
    its columns are linearly independent. `targets`, of shape `(N,)`, contains their positive target
    scores $b$, and `rate` is $η$. Return `(w, error, new_targets)`, of shapes `(d+1,)`, `(N,)` and
    `(N,)`:

    - `w` minimises $‖Zw - b‖^2$.
    - `error` is $e = Zw - b$.
    - `new_targets` is $b + η (e + |e|)$, element-wise, so no target decreases.

    Notes: 3.6 (最小平方误差算法)

    >>> Z = np.array([[0.0, 1.0], [1.0, 1.0], [-2.0, -1.0]])
    >>> [part.round(2).tolist() for part in ho_kashyap_step(Z, np.array([3.0, 5.0, 1.0]), 0.5)]
    [[-2.0, 4.33], [1.33, -2.67, -1.33], [4.33, 5.0, 1.0]]
    """
    w = np.linalg.lstsq(Z, targets)[0]
    error = Z @ w - targets
    return w, error, targets + rate * (error + np.abs(error))


@exercise(points=3)
def ho_kashyap(
    X: np.ndarray, y: np.ndarray, rate: float = 0.5, max_steps: int = 1000
) -> tuple[str, np.ndarray | None]:
    r"""Find a linear separator, or prove that there is none.

    `y` contains +1 and -1, and `rate` is $η$. Let $Z$ have the rows $y_i \tilde{x}_i$; its columns
    are linearly independent. Start with a vector $b$ of $N$ targets, all 1. Each step does the
    following, in this order:

    - Find the $w$ that minimises $‖Zw - b‖^2$, and the error $e = Zw - b$.
    - If every entry of $Zw$ is greater than 1e-6, return `("separable", w)`.
    - If no entry of $e$ is greater than 1e-6, return `("inseparable", None)`.
    - Add $η (e + |e|)$ to $b$, element-wise.

    After `max_steps` steps with no verdict, return `("undecided", None)`. With the verdict
    `"separable"`, any `w` of shape `(d+1,)` that makes every entry of $Zw$ positive is accepted.

    Notes: 3.6; set 2, ch. 4 (最小平方误差算法, 线性可分)

    >>> ho_kashyap(np.array([[0.0], [1.0], [2.0]]), np.array([1, -1, 1]))
    ('inseparable', None)
    """
    Z = _signed(X, y)
    inverse = np.linalg.pinv(Z)
    targets = np.ones(len(Z))
    for _ in range(max_steps):
        w = inverse @ targets
        error = Z @ w - targets
        if (Z @ w > 1e-6).all():
            return "separable", w
        if (error <= 1e-6).all():
            return "inseparable", None
        targets += rate * (error + np.abs(error))
    return "undecided", None


@exercise(points=3)
def potential_function_charges(
    X: np.ndarray, y: np.ndarray, decay: float, max_epochs: int = 100
) -> np.ndarray:
    r"""Train a classifier by the method of potential functions.

    `y` contains +1 and -1, and `decay` is $α$. Sample $j$ has a charge $q_j$, initially 0. The
    potential at $x$ has no bias term:

    $$K(x) = ∑_j q_j \exp(-α ‖x - x_j‖^2)$$

    An epoch visits each sample once, in the order given. Whenever $y_i K(x_i) ≤ 0$, immediately add
    $y_i$ to $q_i$ and continue with the next sample. Return the signed charges, of shape `(N,)`,
    after the first epoch with no update, or after `max_epochs` epochs.

    Notes: 3.7 (势函数法)

    >>> potential_function_charges(np.array([[0.0], [1.0], [5.0]]), np.array([1, 1, -1]), 0.5)
    array([ 1.,  0., -1.])
    """
    K = np.exp(-decay * ((X[:, None] - X) ** 2).sum(axis=2))
    charges = np.zeros(len(X))
    for _ in range(max_epochs):
        clean = True
        for i in range(len(X)):
            if y[i] * (K[i] @ charges) <= 0:
                charges[i] += y[i]
                clean = False
        if clean:
            break
    return charges


@exercise(points=1)
def label_impurities(y: np.ndarray) -> tuple[float, float]:
    r"""Measure the impurity of a set of labels.

    `y` contains at least one label, and some class indices may not occur. With $p_c$ the proportion
    of class $c$, return `(entropy, gini)`:

    $$\text{entropy} = -∑_c p_c \log_2 p_c$$

    $$\text{gini} = 1 - ∑_c p_c^2$$

    The entropy is in bits, and a class with no samples contributes 0.

    Notes: 3.8 (熵, 基尼指数)

    >>> label_impurities(np.array([0, 1, 1, 2]))
    (1.5, 0.625)
    """
    p = np.unique(y, return_counts=True)[1] / len(y)
    return float(-p @ np.log2(p)), float(1 - p @ p)


@exercise(points=2)
def attribute_information_gain(values: np.ndarray, y: np.ndarray) -> float:
    r"""Compute the information gain of a categorical attribute.

    `values` and `y` have shape `(N,)` and contain non-negative integers, not necessarily
    consecutive. Split the samples into one branch for each value that occurs. Return

    $$H(y) - ∑_v \frac{N_v}{N} H(y_v)$$

    where branch $v$ has $N_v$ samples with labels $y_v$. $H$ is the entropy $-∑_c p_c \log_2 p_c$
    of the class proportions, in bits, and a class with no samples contributes 0.

    Notes: 3.8 (信息增益)

    >>> round(attribute_information_gain(np.array([0, 0, 1, 1]), np.array([0, 0, 0, 1])), 4)
    0.3113
    """
    branches = [y[values == value] for value in np.unique(values)]
    remaining = sum(len(branch) / len(y) * label_impurities(branch)[0] for branch in branches)
    return label_impurities(y)[0] - remaining


@exercise(points=2)
def decision_tree_predict(tree: dict[str, Any], X: np.ndarray) -> np.ndarray:
    """Classify samples with a given decision tree.

    A tree is either a leaf `{"label": c}` or a test
    `{"feature": j, "threshold": t, "left": tree, "right": tree}`. A sample goes left if `x[j] <= t`
    and right otherwise, until it reaches a leaf. The whole tree may be one leaf. Return the labels
    of the leaves reached, of shape `(N,)`.

    Notes: 3.8 (决策树)

    >>> tree = {"feature": 0, "threshold": 2.0, "left": {"label": 1}, "right": {"label": 0}}
    >>> decision_tree_predict(tree, np.array([[1.0], [3.0]]))
    array([1, 0])
    """

    def descend(node: dict[str, Any]) -> np.ndarray:
        if "label" in node:
            return np.full(len(X), node["label"])
        goes_left = X[:, node["feature"]] <= node["threshold"]
        return np.where(goes_left, descend(node["left"]), descend(node["right"]))

    return descend(tree)


def _gini_cost(side: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Size times Gini index of the samples that each row of the mask `side` picks."""
    counts = side @ np.eye(y.max() + 1)[y]
    sizes = counts.sum(axis=1)
    return sizes - (counts**2).sum(axis=1) / sizes


@exercise(points=3)
def gini_best_split(X: np.ndarray, y: np.ndarray) -> tuple[int, float] | None:
    r"""Find the test `x[feature] <= threshold` that gives the two purest branches.

    The candidate thresholds of a feature are the midpoints between its adjacent distinct values.
    Samples that satisfy the test go left. Return the `(feature, threshold)` that minimises

    $$\frac{N_L G_L + N_R G_R}{N}$$

    even if that is no better than not splitting. $N_L$ and $N_R$ are the sizes of the left and
    right branches, and $G_L$ and $G_R$ are their Gini indices, $1 - ∑_c p_c^2$ over the class
    proportions. Any of several tied splits is accepted. Return `None` if there is no candidate,
    because every feature is constant.

    Notes: 3.8 (决策树, 基尼指数)

    >>> gini_best_split(np.array([[1.0], [2.0], [5.0]]), np.array([0, 0, 1]))
    (0, 3.5)
    """
    best, lowest = None, np.inf
    for feature, column in enumerate(X.T):
        levels = np.unique(column)
        thresholds = (levels[:-1] + levels[1:]) / 2
        left = column <= thresholds[:, None]
        costs = _gini_cost(left, y) + _gini_cost(~left, y)
        if len(costs) and costs.min() < lowest:
            best, lowest = (feature, float(thresholds[costs.argmin()])), costs.min()
    return best


@exercise(points=4)
def grow_decision_tree(X: np.ndarray, y: np.ndarray, max_depth: int) -> dict[str, Any]:
    """Grow a classification tree, and test it on real flowers and wines.

    A tree is either a leaf `{"label": c}` or a test
    `{"feature": j, "threshold": t, "left": tree, "right": tree}`, with no other keys. Samples with
    `x[j] <= t` go left. The root has depth 0.

    A node is a leaf if its depth is `max_depth`, if its samples are all of one class, or if every
    feature is constant on them. Its label is their most frequent class.

    Any other node is split, even when the gain is zero, by the test that minimises
    $N_L G_L + N_R G_R$. $N_L$ and $N_R$ are the sizes of the left and right branches, and $G_L$ and
    $G_R$ are their Gini indices, $1 - ∑_c p_c^2$ over the class proportions. Thresholds are the
    midpoints between adjacent distinct values among the node's own samples, and a feature may be
    used again at a greater depth. Do not prune. Any tied best test or tied most frequent class is
    accepted.

    Notes: 3.8 (决策树)

    >>> tree = grow_decision_tree(np.array([[1.0], [2.0], [5.0]]), np.array([0, 0, 1]), 3)
    >>> float(tree["threshold"]), int(tree["right"]["label"])
    (3.5, 1)
    """
    split = gini_best_split(X, y) if max_depth > 0 and len(set(y)) > 1 else None
    if split is None:
        return {"label": int(np.bincount(y).argmax())}
    feature, threshold = split
    low = X[:, feature] <= threshold
    return {
        "feature": feature,
        "threshold": threshold,
        "left": grow_decision_tree(X[low], y[low], max_depth - 1),
        "right": grow_decision_tree(X[~low], y[~low], max_depth - 1),
    }
