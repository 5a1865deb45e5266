"""Chapter 7: Support vector machines.

Samples are rows: `X` has shape `(N, d)`. Class labels `y` have shape `(N,)` and are +1 or -1. A
Gram matrix `K` contains kernel values: `K[i, j]` is $K_{ij} = k(x_i, x_j)$. For the linear kernel
that is $x_i^T x_j$. `alpha` ($α$) contains one Lagrange multiplier for each sample.
"""

import numpy as np

from grader import exercise


def _solve_dual(
    K: np.ndarray, targets: np.ndarray, signs: np.ndarray, C: float
) -> tuple[np.ndarray, float]:
    """Maximise β·targets - ½ βᵀKβ by SMO, where Σ β = 0 and 0 ≤ signs β ≤ C. Return (β, b)."""
    low, high = np.where(signs > 0, 0, -C), np.where(signs > 0, C, 0)
    curvature = np.maximum(K.diagonal()[:, None] + K.diagonal() - 2 * K, 1e-12)
    beta = np.zeros(len(targets))
    for _ in range(100_000):
        # At the optimum, b lies above the slope of every β that can rise, and below the slope
        # of every β that can fall.
        slopes = targets - K @ beta
        rising = np.where(beta < high, slopes, -np.inf)
        falling = np.where(beta > low, slopes, np.inf)
        i = rising.argmax()
        gaps = np.maximum(rising[i] - falling, 0)
        if gaps.max() < 1e-9:
            break
        j = np.argmax(gaps**2 / curvature[i])  # the partner that promises the largest gain
        step = min(gaps[j] / curvature[i, j], high[i] - beta[i], beta[j] - low[j])
        beta[i] += step
        beta[j] -= step
    return beta, float(rising.max() + falling.min()) / 2


@exercise(points=1)
def hyperplane_margins(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float
) -> tuple[float, float]:
    r"""Measure the functional and the geometric margin of a hyperplane on a data set.

    `X` has shape `(N, d)`, `y` has shape `(N,)`, and `w`, of shape `(d,)`, is not zero. Return
    `(functional, geometric)`. The functional margin is

    $$\min_i y_i (w^T x_i + b)$$

    and the geometric margin is the functional margin divided by the Euclidean norm $‖w‖$. Both are
    negative if a sample lies on the wrong side.

    Notes: 7.1.1 (函数间隔, 几何间隔)
    The notes differ: they say that the SVM sets the geometric margin to 1. It sets the functional
    margin to 1, which puts the support vectors at the distance 1/‖w‖.

    >>> hyperplane_margins(np.array([[0.0], [5.0]]), np.array([-1, 1]), np.array([2.0]), -4.0)
    (4.0, 2.0)
    """
    margins = y * (X @ w + b)
    functional = float(margins.min())
    return functional, functional / float(np.linalg.norm(w))


@exercise(points=1)
def svm_dual_objective(K: np.ndarray, y: np.ndarray, alpha: np.ndarray) -> float:
    r"""Compute the objective that the dual problem maximises.

    `K` is an `(N, N)` Gram matrix. `y` and `alpha` have shape `(N,)`. Return

    $$W(α) = ∑_i α_i - \frac{1}{2} ∑_i ∑_j α_i α_j y_i y_j K_{ij}$$

    where $i$ and $j$ each range over all the samples. `alpha` need not satisfy the constraints of
    the dual problem.

    Notes: 7.1.3 (对偶问题)

    >>> svm_dual_objective(np.eye(2), np.array([1, -1]), np.array([0.5, 0.5]))
    0.75
    """
    signed = alpha * y
    return float(alpha.sum() - signed @ K @ signed / 2)


@exercise(points=2)
def svm_primal_from_dual(
    X: np.ndarray, y: np.ndarray, alpha: np.ndarray
) -> tuple[np.ndarray, float]:
    """Recover the hyperplane from a solution of the hard-margin dual.

    `X` has shape `(N, d)`. `y` and `alpha` have shape `(N,)`, and `alpha` is optimal: positive for
    the support vectors, and exactly 0 for the other samples. Return `(w, b)`, where

    $$w = ∑_i α_i y_i x_i$$

    has shape `(d,)`, and `b` gives each support vector the functional margin
    $y_i (w^T x_i + b) = 1$. Do not rescale.

    Notes: 7.1.3 (支持向量, 分离超平面)
    The notes differ: they take b from a sample j without saying which. It must have α_j > 0.

    >>> svm_primal_from_dual(np.array([[1.0], [3.0]]), np.array([-1, 1]), np.array([0.5, 0.5]))
    (array([1.]), -2.0)
    """
    w = (alpha * y) @ X
    j = alpha.argmax()
    return w, float(y[j] - X[j] @ w)


@exercise(points=1)
def soft_margin_objective(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float
) -> tuple[np.ndarray, float]:
    r"""Compute the slack variables and the objective of a soft-margin SVM.

    `X` has shape `(N, d)`, `y` has shape `(N,)`, `w` has shape `(d,)`, and $C > 0$. The slack
    variable $ξ_i$ is the hinge loss of sample $i$: the smallest $ξ_i ≥ 0$ with
    $y_i (w^T x_i + b) ≥ 1 - ξ_i$. Return `(slacks, objective)`, where `slacks` has shape `(N,)` and

    $$\text{objective} = \frac{1}{2} ‖w‖^2 + C ∑_i ξ_i$$

    The bias is not penalised.

    Notes: 7.1.4 (软间隔, 松弛变量, 合页损失)

    >>> soft_margin_objective(np.array([[0.5], [3.0]]), np.array([1, 1]), np.ones(1), 0.0, 4.0)
    (array([0.5, 0. ]), 2.5)
    """
    slacks = np.maximum(0, 1 - y * (X @ w + b))
    return slacks, float(w @ w / 2 + C * slacks.sum())


@exercise(points=2, same="set")
def svm_kkt_violations(
    y: np.ndarray, scores: np.ndarray, alpha: np.ndarray, C: float, tol: float
) -> list[int]:
    r"""List the samples that violate the KKT conditions of an SVM.

    `y`, `scores` and `alpha` have shape `(N,)`. `scores[i]` is $f(x_i)$, bias included, so sample
    $i$ has the margin $m = y_i f(x_i)$. $C > 0$, and it is infinite for a hard margin. A sample
    satisfies the KKT conditions if one of these is true:

    - $α = 0$ and $m ≥ 1 - \text{tol}$
    - $0 < α < C$ and $1 - \text{tol} ≤ m ≤ 1 + \text{tol}$
    - $α = C$ and $m ≤ 1 + \text{tol}$

    The tolerance `tol` ≥ 0 applies only to the margins: compare $α$ exactly. An $α$ less than 0 or
    greater than $C$ is always a violation. Return the row indices of all the violating samples,
    counted from 0, each once and in any order. The list is empty if there are none.

    Notes: 7.1.2 (KKT 条件, 对偶互补条件)
    The notes differ: they pair α with the equalities and β with the inequalities. It is the
    reverse, which is why α may not be negative.

    >>> y, scores = np.array([1, -1, -1]), np.array([1.0, -3.0, -2.0])
    >>> svm_kkt_violations(y, scores, np.array([0.5, 0.5, 0.0]), 1.0, 0.01)
    [1]
    """
    margins = y * scores
    too_near = (alpha < C) & (margins < 1 - tol)
    too_far = (alpha > 0) & (margins > 1 + tol)
    outside = (alpha < 0) | (alpha > C)
    return np.flatnonzero(too_near | too_far | outside).tolist()


@exercise(points=2)
def svm_kernel_matrix(
    X: np.ndarray,
    Z: np.ndarray,
    kind: str,
    degree: int = 2,
    offset: float = 1.0,
    sigma: float = 1.0,
) -> np.ndarray:
    r"""Evaluate a kernel between every row of X and every row of Z.

    `X` has shape `(N, d)` and `Z` has shape `(Q, d)`. Return the `(N, Q)` array of $k(x_i, z_j)$.
    The kernel depends on `kind`:

    - `"linear"`: $k(x, z) = x^T z$
    - `"polynomial"`: $k(x, z) = (x^T z + c)^p$
    - `"gaussian"`: $k(x, z) = \exp(-‖x - z‖^2 / (2σ^2))$

    `degree` is $p ≥ 1$, `offset` is $c ≥ 0$ and `sigma` is $σ > 0$. Each kind ignores the
    parameters that are not in its formula. A row may occur in both `X` and `Z`.

    Notes: 7.2 (核函数, 高斯核)

    >>> svm_kernel_matrix(np.array([[2.0]]), np.array([[1.0], [-1.0]]), "polynomial")
    array([[9., 1.]])
    """
    if kind == "linear":
        return X @ Z.T
    if kind == "polynomial":
        return (X @ Z.T + offset) ** degree
    squared = np.sum((X[:, None, :] - Z) ** 2, axis=2)
    return np.exp(-squared / (2 * sigma**2))


@exercise(points=2, same="up_to_rotation")
def gaussian_kernel_features(x: np.ndarray, sigma: float, terms: int) -> np.ndarray:
    r"""Write the Gaussian kernel of scalars as an inner product of feature vectors.

    With `sigma` as $σ$ and $g(x) = \exp(-x^2 / (2σ^2))$, the kernel factorises:

    $$\exp(-(x - z)^2 / (2σ^2)) = g(x) \exp(x z / σ^2) g(z)$$

    Keep the first $L$ terms of the power series of the middle factor, where $L$ is `terms`:

    $$k(x, z) = g(x) g(z) ∑_{n=0}^{L-1} \frac{(x z / σ^2)^n}{n!}$$

    `x` has shape `(N,)` and may contain 0 and negative numbers. $σ > 0$, and `terms` is from 1 to
    40 ($21!$ already overflows a numpy integer). Return an `(N, terms)` array whose row $i$ is
    $φ(x_i)$, for a feature map with $φ(x)^T φ(z) = k(x, z)$. Any such map is accepted, so the order
    and the signs of the columns are arbitrary.

    Notes: 7.2 and homework 2 (高斯核, 无穷维特征向量)
    The notes differ: the homework's hint has 2σ² in the middle factor, where σ² is right.

    >>> gaussian_kernel_features(np.array([1.0]), 1.0, 3).round(3)
    array([[0.607, 0.607, 0.429]])
    """
    scaled = x[:, None] / sigma
    # Each feature is the one before it times x / (sigma √n), so no factorial is ever formed.
    factors = np.hstack([np.exp(-(scaled**2) / 2), scaled / np.sqrt(np.arange(1, terms))])
    return np.cumprod(factors, axis=1)


@exercise(points=2)
def kernel_svm_scores(
    K: np.ndarray, y: np.ndarray, alpha: np.ndarray, C: float, K_queries: np.ndarray
) -> np.ndarray:
    """Find the bias of a trained kernel SVM, and score new samples.

    `K` is the `(N, N)` Gram matrix of the training samples. `y` and `alpha` have shape `(N,)`, and
    `alpha` is optimal for the soft-margin dual with the upper bound $C$. `K_queries` has shape
    `(Q, N)`, and contains $k(z_q, x_i)$ for each query $z_q$. Return the `(Q,)` scores, not their
    signs:

    $$f(z) = ∑_i α_i y_i k(z, x_i) + b$$

    $b$ is determined by the samples with $0 < α_j < C$, since these have $y_j f(x_j) = 1$. There is
    at least one. Every other multiplier is exactly 0 or exactly $C$.

    Notes: 7.1.3 and 7.2 (判别函数, 对偶技巧)

    >>> K, y = np.array([[1.0, 3.0], [3.0, 9.0]]), np.array([-1, 1])
    >>> kernel_svm_scores(K, y, np.array([0.5, 0.5]), 1.0, np.array([[5.0, 15.0]]))
    array([3.])
    """
    signed = alpha * y
    free = (alpha > 0) & (alpha < C)
    b = np.mean(y[free] - K[free] @ signed)
    return K_queries @ signed + b


@exercise(points=1)
def svr_objective(
    X: np.ndarray, targets: np.ndarray, w: np.ndarray, b: float, C: float, epsilon: float
) -> tuple[np.ndarray, float]:
    r"""Compute the losses and the objective of support vector regression (SVR).

    `X` has shape `(N, d)`, `targets` contains $N$ real numbers, `w` has shape `(d,)`, $C > 0$, and
    `epsilon` is $ε ≥ 0$. The model predicts $w^T x + b$. A target within $ε$ of its prediction,
    above or below, lies in the $ε$-tube and has the loss 0. The loss of any other target is its
    vertical distance from the tube. Return `(losses, objective)`, where `losses` has shape `(N,)`
    and

    $$\text{objective} = \frac{1}{2} ‖w‖^2 + C ∑_i \text{loss}_i$$

    Notes: 7.2, which is only a heading (支持向量回归, ε-不敏感损失)

    >>> svr_objective(np.array([[1.0], [2.0]]), np.array([1.25, 0.0]), np.ones(1), 0.0, 2.0, 0.5)
    (array([0. , 1.5]), 3.5)
    """
    errors = targets - (X @ w + b)
    losses = np.maximum(0, np.abs(errors) - epsilon)
    return losses, float(w @ w / 2 + C * losses.sum())


@exercise(points=3)
def smo_pair_update(
    K: np.ndarray, y: np.ndarray, alpha: np.ndarray, i: int, j: int, C: float
) -> np.ndarray:
    r"""Make one step of sequential minimal optimisation (SMO).

    `K` is an `(N, N)` Gram matrix. `y` and `alpha` have shape `(N,)`, with $0 ≤ α_n ≤ C$ and
    $∑_n α_n y_n = 0$, and $i ≠ j$. Change only $α_i$ and $α_j$, to the values that satisfy those
    constraints and maximise the dual objective

    $$W(α) = ∑_n α_n - \frac{1}{2} ∑_n ∑_m α_n α_m y_n y_m K_{nm}$$

    Return all $N$ multipliers.

    Let $E_n = ∑_m α_m y_m K_{nm} - y_n$ and $η = K_{ii} + K_{jj} - 2 K_{ij}$. If $α_j$ changes by
    $t$, then $α_i$ must change by $-y_i y_j t$, and the objective increases by

    $$y_j (E_i - E_j) t - \frac{1}{2} η t^2$$

    Find the best $t$ that keeps both multipliers in $[0, C]$. It may be 0.

    If the two samples coincide, $η = 0$ and the increase is linear in $t$. If its slope is also 0,
    any feasible $t$ is accepted.

    Notes: 7.3 (序列最小优化算法)

    >>> smo_pair_update(np.eye(2), np.array([1, -1]), np.zeros(2), 0, 1, 0.75)
    array([0.75, 0.75])
    """
    errors = K @ (alpha * y) - y
    slope = y[j] * (errors[i] - errors[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    if y[i] == y[j]:
        lowest, highest = max(-alpha[j], alpha[i] - C), min(C - alpha[j], alpha[i])
    else:
        lowest, highest = max(-alpha[j], -alpha[i]), min(C - alpha[j], C - alpha[i])
    wanted = slope / eta if eta > 0 else np.copysign(np.inf, slope)
    t = np.clip(wanted, lowest, highest)
    new = alpha.astype(float)
    new[j] += t
    new[i] -= y[i] * y[j] * t
    return new


@exercise(points=4, tolerance=0.1)
def hard_margin_svm(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    r"""Find the maximum-margin separating hyperplane by solving the dual.

    `X` has shape `(N, d)`, with $N ≤ 20$, and may contain integers. `y` contains both +1 and -1,
    and the classes are linearly separable. Maximise

    $$W(α) = ∑_i α_i - \frac{1}{2} ∑_i ∑_j α_i α_j y_i y_j x_i^T x_j$$

    subject to $α_i ≥ 0$ and $∑_i α_i y_i = 0$. Return `(alpha, w, b)`: arrays of shapes `(N,)` and
    `(d,)`, and a number. They are scaled so that the margin $m_i = y_i (w^T x_i + b)$ is 1 for the
    support vectors.

    Use any method. One is to start from $α = 0$ and repeat SMO steps with no upper bound $C$: a
    narrow margin needs multipliers in the hundreds. Several `alpha` can be optimal, for example
    when a sample is duplicated. Any answer that satisfies the KKT conditions to within 1% is
    accepted. With $A = \max_i α_i$, these are:

    - $α_i ≥ -0.01 A$ for every $i$
    - $|∑_i α_i y_i| ≤ 0.01 A$
    - $‖w - ∑_i α_i y_i x_i‖ ≤ 0.01 ‖w‖$
    - $m_i ≥ 0.99$ for every $i$
    - $m_i ≤ 1.01$ wherever $α_i > 0.01 A$

    Notes: 7.1.3 and homework 1 (线性可分 SVM, 最优间隔分类器)
    The notes differ: they put the support vectors at the distance 1, which should be 1/‖w‖, and
    take b from any sample j, which must have α_j > 0.

    >>> hard_margin_svm(np.array([[1.0], [3.0], [4.0]]), np.array([-1, 1, 1]))
    (array([0.5, 0.5, 0. ]), array([1.]), -2.0)
    """
    beta, b = _solve_dual(X @ X.T, y, y, np.inf)
    w = beta @ X
    return np.abs(beta), w, b


@exercise(points=4, tolerance=0.1)
def smo_train(K: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    r"""Train a soft-margin kernel SVM.

    `K` is an `(N, N)` Gram matrix, with $N ≤ 30$. `y` contains both +1 and -1, and $C ≥ 0.01$.
    Maximise

    $$W(α) = ∑_i α_i - \frac{1}{2} ∑_i ∑_j α_i α_j y_i y_j K_{ij}$$

    subject to $0 ≤ α_i ≤ C$ and $∑_i α_i y_i = 0$. Return `(alpha, b)`, with `alpha` of shape
    `(N,)`. Sample $i$ has the score $f_i = ∑_j α_j y_j K_{ij} + b$.

    Use any method. Any answer is accepted that satisfies the constraints to within 0.001, and has:

    - $y_i f_i ≥ 0.99$ wherever $α_i < C - 0.001$
    - $y_i f_i ≤ 1.01$ wherever $α_i > 0.001$

    SMO reaches such an answer from $α = 0$ as follows. Let $r_i = y_i - ∑_j α_j y_j K_{ij}$. Among
    the samples whose $α_i y_i$ can still increase, select the one with the largest $r_i$. Among
    those whose $α_i y_i$ can still decrease, select the one with the smallest $r_i$. If the first
    $r$ minus the second is less than 0.001, stop, and set $b$ to their midpoint. Otherwise make an
    SMO step on that pair, and repeat.

    Samples may coincide, even with opposite labels. It is possible that every $α_i$ ends at 0 or
    $C$.

    Notes: 7.1.4 and 7.3 (软间隔, 序列最小优化算法)

    >>> smo_train(np.array([[1.0, 3.0], [3.0, 9.0]]), np.array([-1, 1]), 1.0)
    (array([0.5, 0.5]), -2.0)
    """
    beta, b = _solve_dual(K, y, y, C)
    return np.abs(beta), b


@exercise(points=4, tolerance=0.1)
def svr_train(
    K: np.ndarray, targets: np.ndarray, C: float, epsilon: float
) -> tuple[np.ndarray, float]:
    r"""Train kernel support vector regression.

    `K` is an `(N, N)` Gram matrix, with $N ≤ 20$. `targets` contains the $N$ real numbers $t_i$.
    $C ≥ 0.01$, and `epsilon` is $ε ≥ 0$. The model predicts $f_i = ∑_j β_j K_{ij} + b$ for sample
    $i$, where $β$ maximises

    $$∑_i β_i t_i - ε ∑_i |β_i| - \frac{1}{2} ∑_i ∑_j β_i β_j K_{ij}$$

    subject to $-C ≤ β_i ≤ C$ and $∑_i β_i = 0$. Return `(beta, b)`, with `beta` of shape `(N,)`.

    Use any method. One is SMO on $2N$ variables, with each $β_i$ split into a part in $[0, C]$ and
    a part in $[-C, 0]$. The $ε$-tube may be wide enough to contain every target, and then $β = 0$.
    Any answer is accepted that satisfies the constraints to within 0.001 and these KKT conditions,
    in which $e_i = t_i - f_i$:

    - $e_i ≤ ε + 0.01$ wherever $β_i < C - 0.001$
    - $e_i ≥ ε - 0.01$ wherever $β_i > 0.001$
    - $e_i ≥ -ε - 0.01$ wherever $β_i > -C + 0.001$
    - $e_i ≤ -ε + 0.01$ wherever $β_i < -0.001$

    Notes: 7.2 and 7.3, which are only headings (支持向量回归)

    >>> svr_train(np.eye(2), np.array([0.0, 4.0]), 10.0, 0.5)
    (array([-1.5,  1.5]), 2.0)
    """
    signs = np.repeat([1, -1], len(K))
    edges = np.tile(targets, 2) - epsilon * signs
    parts, b = _solve_dual(np.tile(K, (2, 2)), edges, signs, C)
    return parts[signs > 0] + parts[signs < 0], b


@exercise(points=3)
def train_digit_svm(
    X: np.ndarray, y: np.ndarray, C: float, rate: float, steps: int
) -> tuple[np.ndarray, float]:
    r"""Classify two handwritten digits by subgradient descent on the soft-margin objective.

    `X` has shape `(N, d)` and contains pixel values from 0 to 1; do not rescale them. `y` contains
    +1 and -1, and `rate` is $η$. The objective is

    $$\frac{1}{2} ‖w‖^2 + C ∑_i \max(0, 1 - y_i (w^T x_i + b))$$

    Start from $w = 0$ and $b = 0$. For $t$ from 1 to `steps` inclusive, let $V$ be the set of
    samples with $y_i (w^T x_i + b) < 1$, and update $w$ and $b$ simultaneously:

    $$w ← w - \frac{η}{t} (w - C ∑_{i ∈ V} y_i x_i)$$

    $$b ← b + \frac{η}{t} C ∑_{i ∈ V} y_i$$

    A sample whose margin is exactly 1 is not in $V$. $V$ may be empty, and the iteration continues
    even then. Return the final `(w, b)`, with `w` of shape `(d,)`. `steps` may be 0.

    Notes: 7.1.4 (软间隔, 合页损失)

    >>> train_digit_svm(np.array([[1.0], [0.0]]), np.array([1, -1]), 1.0, 1.0, 2)
    (array([0.5]), -0.5)
    """
    w, b = np.zeros(X.shape[1]), 0.0
    for t in range(1, steps + 1):
        pull = C * y * (y * (X @ w + b) < 1)
        w = w - rate / t * (w - pull @ X)
        b = b + rate / t * pull.sum()
    return w, float(b)
