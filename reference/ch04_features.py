"""Chapter 4: Feature selection and extraction.

Samples are rows: `X` has shape `(N, d)`, and may contain integers. Features and classes are indexed
from 0. Variances and covariances divide by $N$. `Sw` and `Sb` are the within-class and
between-class scatter matrices $S_w$ and $S_b$.
"""

import itertools

import numpy as np

from grader import exercise


@exercise(points=1)
def point_to_set_distance(x: np.ndarray, X: np.ndarray) -> float:
    r"""Compute the mean squared distance from a point to a set of points.

    `x` has shape `(d,)` and `X` has shape `(N, d)`, with $N ≥ 1$. With $X_i$ the row $i$ of `X`,
    return

    $$\frac{1}{N} ∑_i ‖x - X_i‖^2$$

    Do not take a square root. A row that equals `x` is included like any other.

    Notes: 4.1.3 (点到点集之间的距离)

    >>> point_to_set_distance(np.array([0.0, 0.0]), np.array([[3.0, 4.0], [1.0, 0.0]]))
    13.0
    """
    squares = np.sum((X - x) ** 2, axis=1)
    return float(squares.mean())


@exercise(points=1)
def within_class_distance(X: np.ndarray) -> float:
    r"""Compute the mean squared distance between two different samples of one class.

    `X` has shape `(N, d)`, with $N ≥ 2$. Return the mean over the $N(N - 1)$ ordered pairs of rows
    $X_i$ and $X_j$ with $i ≠ j$:

    $$\frac{1}{N(N - 1)} ∑_{i ≠ j} ‖X_i - X_j‖^2$$

    Do not take a square root. Two equal rows are a pair like any other.

    Notes: 4.1.3 (类内距离)

    >>> within_class_distance(np.array([[0.0], [1.0], [2.0]]))
    2.0
    """
    # The mean over pairs is twice the total unbiased variance, which needs no (N, N) table.
    return float(2 * X.var(axis=0, ddof=1).sum())


@exercise(points=1)
def feature_separability(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    r"""Score how well each feature on its own separates two classes.

    `X1` has shape `(N1, d)` and `X2` has shape `(N2, d)`. Return $G$, of shape `(d,)`, in feature
    order:

    $$G_k = \frac{(m_{1k} - m_{2k})^2}{v_{1k} + v_{2k}}$$

    $m_{1k}$ and $v_{1k}$ are the mean and variance of feature $k$ in `X1`, with divisor $N_1$, and
    likewise for `X2`. A feature may be constant in one class, but never in both.

    Notes: 4.2.2 (类间可分性准则)

    >>> feature_separability(np.array([[0.0], [2.0]]), np.array([[4.0], [6.0]]))
    array([8.])
    """
    gap = X1.mean(axis=0) - X2.mean(axis=0)
    spread = X1.var(axis=0) + X2.var(axis=0)
    return gap**2 / spread


@exercise(points=2)
def scatter_matrices(
    classes: list[np.ndarray], priors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Compute the within-class and between-class scatter matrices.

    `classes` is a list of $M$ arrays, of shapes `(N_i, d)`. `priors` has shape `(M,)`, contains the
    $P(i)$ and sums to 1. It need not be proportional to the class sizes. Class $i$ has the mean
    $m_i$ and the covariance $C_i$, with divisor $N_i$, so $C_i$ is all zeros for a single sample.
    Return `(Sw, Sb)`, both of shape `(d, d)` even when $d = 1$:

    $$S_w = ∑_i P(i) C_i$$

    $$S_b = ∑_i P(i) (m_i - m_0)(m_i - m_0)^T$$

    where $m_0 = ∑_i P(i) m_i$. These formulas also apply to two classes. They are not the
    unweighted sums of section 3.4.3.

    Notes: 4.1.3 (类内散布矩阵, 类间散布矩阵)
    The notes differ: their first line for Sw weights every class by P(ω1), where P(ωi) is meant,
    and the example in 4.3.2 adds the class means without their priors.

    >>> scatter_matrices([np.array([[0.0], [2.0]]), np.array([[5.0]])], np.array([0.5, 0.5]))
    (array([[0.5]]), array([[4.]]))
    """
    means = np.array([X.mean(axis=0) for X in classes])
    residuals = [X - X.mean(axis=0) for X in classes]
    covs = np.array([R.T @ R / len(R) for R in residuals])
    offsets = means - priors @ means
    Sw = np.tensordot(priors, covs, axes=1)
    Sb = (offsets.T * priors) @ offsets
    return Sw, Sb


@exercise(points=2)
def scatter_criteria(Sw: np.ndarray, Sb: np.ndarray) -> tuple[float, float]:
    r"""Score a set of features by the determinant and trace criteria.

    `Sw` and `Sb` are symmetric, of shape `(d, d)`, and `Sw` is invertible. Return `(J1, J2)`, where

    $$J_1 = \det(S_w^{-1} S_b), \quad J_2 = \operatorname{tr}(S_w^{-1} S_b)$$

    With more than $M - 1$ features for $M$ classes, $S_b$ is singular and $J_1 = 0$. A rounding
    error of up to 1e-8 in that 0 is accepted.

    Notes: 4.2.4 (散布矩阵准则)

    >>> np.round(scatter_criteria(np.diag([1.0, 2.0]), np.diag([3.0, 8.0])), 3)
    array([12.,  7.])
    """
    ratio = np.linalg.solve(Sw, Sb)
    return float(np.linalg.det(ratio)), float(np.trace(ratio))


def _subset_score(Sw: np.ndarray, Sb: np.ndarray, features: list[int]) -> float:
    block = np.ix_(features, features)
    return float(np.linalg.solve(Sw[block], Sb[block]).trace())


@exercise(points=3, same="set")
def best_feature_subset(Sw: np.ndarray, Sb: np.ndarray, m: int) -> list[int]:
    r"""Find the best m features by exhaustive search over the subsets of that size.

    `Sw` and `Sb` are the `(d, d)` scatter matrices of all the features. `Sw` is positive definite,
    and $1 ≤ m ≤ d ≤ 7$. To score a subset, first keep only its rows and columns of both matrices,
    then compute $\operatorname{tr}(S_w^{-1} S_b)$ from those submatrices. Return the $m$ features
    of the subset with the highest score, in any order. Any of several tied subsets is accepted.

    Notes: 4.2.1 and 4.2.4 (特征选择, 穷举法)

    >>> best_feature_subset(np.eye(3), np.diag([2.0, 1.0, 3.0]), 2)
    [0, 2]
    """
    subsets = map(list, itertools.combinations(range(len(Sw)), m))
    return max(subsets, key=lambda subset: _subset_score(Sw, Sb, subset))


@exercise(points=3)
def forward_feature_search(Sw: np.ndarray, Sb: np.ndarray, m: int) -> list[int]:
    r"""Choose m features greedily, by sequential forward selection.

    `Sw` and `Sb` are the `(d, d)` scatter matrices of all the features. `Sw` is positive definite,
    and $1 ≤ m ≤ d$. To score a subset, first keep only its rows and columns of both matrices, then
    compute $\operatorname{tr}(S_w^{-1} S_b)$ from those submatrices.

    Start with no features. Each of $m$ steps adds the unused feature that gives the highest score
    together with those already chosen, even if the score does not increase. Any of several tied
    features is accepted. Return the features in the order in which they were added. This is much
    faster than exhaustive search, but it can miss the best subset.

    Notes: 4.2.1 and 4.2.4 (特征选择)

    >>> forward_feature_search(np.eye(3), np.diag([2.0, 1.0, 3.0]), 2)
    [2, 0]
    """
    chosen: list[int] = []
    for _ in range(m):
        unused = [k for k in range(len(Sw)) if k not in chosen]
        chosen.append(max(unused, key=lambda k: _subset_score(Sw, Sb, chosen + [k])))
    return chosen


@exercise(points=3, same=("up_to_sign", "up_to_sign"))
def kl_transform(X: np.ndarray, m: int) -> tuple[np.ndarray, np.ndarray]:
    """Reduce the samples to m features by the Karhunen-Loève transform.

    `X` has shape `(N, d)`, and $1 ≤ m ≤ d < N$. Let $μ$ be its mean and $C$ its covariance, which
    may be singular. Return `(basis, Y)`:

    - `basis` is the matrix $Φ$, of shape `(d, m)`. Its columns are orthonormal eigenvectors of $C$
      for the $m$ largest eigenvalues, largest first.
    - `Y` has shape `(N, m)`, and its row for the sample $x$ is $Φ^T (x - μ)$.

    Either sign of a column is accepted, and so is any orthonormal choice for equal eigenvalues,
    provided that `Y` is consistent with your basis. For equal eigenvalues, a solver that is not
    designed for symmetric matrices can return eigenvectors that are not orthogonal.

    Notes: 4.3.2 (离散K-L变换)
    The notes differ: their homework program takes eigenvectors from rows instead of columns, and
    their formula projects x instead of x - mean. Their basis for the cube is one of many.

    >>> basis, Y = kl_transform(np.array([[1.0, 0.0], [1.0, 3.0], [1.0, 6.0]]), 1)
    >>> abs(basis).T.round(3), abs(Y).T.round(3)
    (array([[0., 1.]]), array([[3., 0., 3.]]))
    """
    centred = X - X.mean(axis=0)
    _, vectors = np.linalg.eigh(centred.T @ centred)
    basis = vectors[:, ::-1][:, :m]
    return basis, centred @ basis


@exercise(points=2)
def kl_truncation_error(X: np.ndarray, m: int) -> float:
    r"""Compute the mean squared error of keeping only the first m K-L features.

    `X` has shape `(N, d)` and mean $μ$, and $0 ≤ m ≤ d < N$. Each sample $x$ is replaced by $x'$:
    the mean plus the projection of $x - μ$ onto the $m$ leading eigenvectors of the covariance.
    Return

    $$\frac{1}{N} ∑_i ‖x_i - x'_i‖^2$$

    This equals the sum of the $d - m$ smallest eigenvalues of the covariance, with divisor $N$. So
    $m = 0$ gives the total variance, and $m = d$ gives 0, with a tolerance of 1e-8.

    Notes: 4.3.2 (均方差)

    >>> X = np.array([[2.0, 0.0], [-2.0, 0.0], [0.0, 1.0], [0.0, -1.0]])
    >>> round(kl_truncation_error(X, 1), 3)
    0.5
    """
    centred = X - X.mean(axis=0)
    variances = np.linalg.eigvalsh(centred.T @ centred / len(X))[::-1]
    return float(variances[m:].sum())


@exercise(points=3)
def kl_reconstruct(X: np.ndarray, queries: np.ndarray, m: int) -> np.ndarray:
    r"""Compress new handwritten digits to m numbers each, then reconstruct them.

    `X`, of shape `(N, d)`, contains the training samples, such as images with one pixel in each
    column, and $1 ≤ m ≤ d < N$. From `X` alone, find the mean $μ$ and the `(d, m)` basis $Φ$ whose
    columns are orthonormal eigenvectors of the covariance for its $m$ largest eigenvalues. The
    $m$-th largest is strictly greater than the next, so the answer is unique.

    `queries` has shape `(Q, d)`. A query $x$ is compressed to $y$ and reconstructed as $x'$:

    $$y = Φ^T (x - μ), \quad x' = μ + Φ y$$

    Return the reconstructed queries, of shape `(Q, d)`, neither rounded nor clipped. With $m = d$
    they equal the queries. The tolerance is 1e-6.

    Notes: 4.3.2 (数据压缩)

    >>> X = np.array([[1.0, 0.0], [1.0, 3.0], [1.0, 6.0]])
    >>> kl_reconstruct(X, np.array([[4.0, 5.0]]), 1).round(3)
    array([[1., 5.]])
    """
    mean = X.mean(axis=0)
    axes, _ = kl_transform(X, m)
    codes = (queries - mean) @ axes
    return mean + codes @ axes.T
