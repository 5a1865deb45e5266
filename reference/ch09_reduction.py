"""Chapter 9: Dimensionality reduction.

Samples are rows: `X` has shape `(N, d)`, and an embedding `Y` in $m$ dimensions has shape `(N, m)`.
Distances are Euclidean, and logarithms are natural. The sign of an eigenvector is arbitrary, so
each docstring says which answers are equivalent. The notes have only a heading for these methods,
so each docstring also states the textbook form to use.
"""

import numpy as np

from grader import exercise


def _squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return ((A[:, None] - B) ** 2).sum(axis=2)


def _largest_eigenpairs(S: np.ndarray, m: int) -> tuple[np.ndarray, np.ndarray]:
    """The m largest eigenvalues of a symmetric matrix, and their eigenvectors as columns."""
    values, vectors = np.linalg.eigh(S)
    order = np.argsort(-values)[:m]
    return values[order], vectors[:, order]


def _nearest_others(X: np.ndarray, k: int) -> np.ndarray:
    """Row i contains the indices of the k samples nearest to sample i."""
    apart = _squared_distances(X, X).astype(float)
    np.fill_diagonal(apart, np.inf)
    return np.argsort(apart, axis=1, kind="stable")[:, :k]


def _discriminant_axes(X: np.ndarray, y: np.ndarray, m: int) -> np.ndarray:
    """The m best solutions of Sb w = λ Sw w, each with wᵀ Sw w = 1."""
    class_means = np.array([X[y == c].mean(axis=0) for c in np.unique(y)])
    within, between = X - class_means[y], class_means[y] - X.mean(axis=0)
    Sw, Sb = within.T @ within / len(X), between.T @ between / len(X)
    # Where Sw is the identity, the problem is an ordinary symmetric one.
    whiten = np.linalg.inv(np.linalg.cholesky(Sw))
    return whiten.T @ _largest_eigenpairs(whiten @ Sb @ whiten.T, m)[1]


@exercise(points=1)
def correlation_filter(X: np.ndarray, y: np.ndarray, m: int) -> tuple[np.ndarray, np.ndarray]:
    r"""Select the `m` features that are most strongly correlated with a target.

    `X` has shape `(N, d)`, `y` has shape `(N,)` and is not constant, and $1 ≤ m ≤ d$. The score of
    a feature $x$ is

    $$\frac{|∑_n (x_n-\bar{x})(y_n-\bar{y})|}{\sqrt{∑_n (x_n-\bar{x})^2 ∑_n (y_n-\bar{y})^2}}$$

    where the sums and the means $\bar{x}$ and $\bar{y}$ are over the samples. A constant feature
    has score 0. Return `(scores, chosen)`: the $d$ scores, and the column indices of the `m` best
    features, best first. Tied features may be in any order.

    Notes: 9.2 (维度选择)

    >>> scores, chosen = correlation_filter(np.array([[0, 2], [2, 1], [1, 0]]), np.arange(3), 1)
    >>> scores.round(3), chosen
    (array([0.5, 1. ]), array([1]))
    """
    features, target = X - X.mean(axis=0), y - y.mean()
    lengths = np.where(np.ptp(X, axis=0) > 0, np.linalg.norm(features, axis=0), np.inf)
    scores = np.abs(target @ features) / (lengths * np.linalg.norm(target))
    return scores, np.argsort(-scores)[:m]


@exercise(points=2)
def explained_variance(X: np.ndarray, share: float) -> tuple[np.ndarray, int]:
    """Find how many principal components retain a given fraction of the variance.

    `X` has shape `(N, d)`, and not all its rows are equal. $N$ may be less than $d$. Return
    `(ratios, m)`. `ratios`, of shape `(d,)`, contains all the eigenvalues of the covariance matrix
    in descending order, each divided by their sum. `m` is the smallest number of leading ratios
    whose sum is at least `share`, where `0 < share < 1`. The features are not rescaled.

    Notes: 9.3 (维度抽取, 主成分分析)

    >>> explained_variance(np.array([[1.0, 0.0], [-1.0, 0.0], [0.0, 2.0], [0.0, -2.0]]), 0.9)
    (array([0.8, 0.2]), 2)
    """
    centred = X - X.mean(axis=0)
    spectrum = np.linalg.eigvalsh(centred.T @ centred)[::-1]
    ratios = spectrum / spectrum.sum()
    return ratios, int(np.searchsorted(np.cumsum(ratios), share)) + 1


@exercise(points=2, same=("close", "up_to_sign"))
def pca_project(X: np.ndarray, queries: np.ndarray, m: int) -> tuple[np.ndarray, np.ndarray]:
    r"""Learn `m` principal components from `X`, and project new samples onto them.

    `X` has shape `(N, d)` and `queries` has shape `(Q, d)`. $N$ may be less than $d$, and
    $1 ≤ m ≤ d$. With $μ$ the mean of the samples of `X`, the covariance matrix is

    $$C = \frac{1}{N} ∑_n (x_n - μ)(x_n - μ)^T$$

    The components $u_1, …, u_m$ are the unit eigenvectors of $C$ with the largest eigenvalues, in
    descending order. These eigenvalues are positive, and none of them is repeated.

    Return `(variances, Y)`, of shapes `(m,)` and `(Q, m)`: the eigenvalues, and for each query $q$
    the coordinates $u_j ⋅ (q - μ)$. Each column of `Y` may have either sign.

    Notes: 9.3 (维度抽取, 主成分分析)

    >>> variances, Y = pca_project(np.array([[0.0, 1.0], [4.0, 1.0]]), np.array([[5.0, 9.0]]), 1)
    >>> variances, abs(Y)
    (array([4.]), array([[3.]]))
    """
    mean = X.mean(axis=0)
    cov = (X - mean).T @ (X - mean) / len(X)
    variances, components = _largest_eigenpairs(cov, m)
    return variances, (queries - mean) @ components


@exercise(points=3, same="subspace")
def lda_subspace(X: np.ndarray, y: np.ndarray, m: int) -> np.ndarray:
    r"""Find the `m` directions that best separate several classes: linear discriminant analysis.

    `X` has shape `(N, d)`. `y` has shape `(N,)` and contains each class from 0 to $M - 1$ at least
    once, and $1 ≤ m ≤ \min(M - 1, d)$. Class $i$ has $N_i$ samples and mean $μ_i$. With $μ$ the
    mean of all the samples,

    $$S_w = \frac{1}{N} ∑_i ∑_{n: y_n = i} (x_n - μ_i)(x_n - μ_i)^T$$

    $$S_b = \frac{1}{N} ∑_i N_i (μ_i - μ)(μ_i - μ)^T$$

    $S_w$ is invertible, even if a class has a single sample. Return a real `(d, m)` array whose
    columns solve $S_b w = λ S_w w$ for the `m` largest $λ$. The next $λ$ is strictly smaller. Any
    other basis of the subspace that these columns span is accepted.

    Notes: 9.3 (维度抽取, 线性判别分析)

    >>> X = np.array([[0, 0], [2, 0], [1, 3], [1, 5]])
    >>> W = lda_subspace(X, np.array([0, 0, 1, 1]), 1)
    >>> abs(W) / np.linalg.norm(W)
    array([[0.],
           [1.]])
    """
    return _discriminant_axes(X, y, m)


@exercise(points=2, same="up_to_rotation", tolerance=1e-4)
def classical_mds(D: np.ndarray, m: int) -> np.ndarray:
    r"""Embed $N$ samples from their distances alone: multidimensional scaling.

    `D` is a symmetric `(N, N)` matrix of distances, not squared, and $1 ≤ m < N$. Let $S$ contain
    the squares of its entries, and let $\mathbf{1}$ be the vector of $N$ ones. Define

    $$H = I - \frac{1}{N} \mathbf{1} \mathbf{1}^T, \quad B = -\frac{1}{2} H S H$$

    Then $B$ contains the inner products of the centred samples. Return `Y`, of shape `(N, m)`,
    whose column $j$ is $\sqrt{λ_j} v_j$, where $λ_j$ is the $j$-th largest eigenvalue of $B$ and
    $v_j$ is its unit eigenvector.

    If the distances are not Euclidean, $B$ has negative eigenvalues. Eigenvalues are sorted by
    signed value, and the column of any $λ_j ≤ 0$ is all zeros. A positive $λ_m$ is larger than the
    next eigenvalue. Any rotation or reflection of `Y` about the origin is accepted.

    Notes: 9.3 (维度抽取, 多维缩放)

    >>> abs(classical_mds(np.array([[0.0, 6.0], [6.0, 0.0]]), 1)).round(3)
    array([[3.],
           [3.]])
    """
    H = np.eye(len(D)) - 1 / len(D)
    lambdas, axes = _largest_eigenpairs(-0.5 * H @ D**2 @ H, m)
    return axes * np.sqrt(np.maximum(lambdas, 0))


@exercise(points=2)
def centre_kernel_rows(K: np.ndarray, rows: np.ndarray) -> np.ndarray:
    r"""Centre a kernel's feature space, using kernel values only.

    A kernel is an inner product of feature vectors: $k(a, b) = φ(a) ⋅ φ(b)$. `K`, of shape
    `(N, N)`, contains $k(x_i, x_j)$ for the training samples. `rows`, of shape `(Q, N)`, contains
    $k(q, x_j)$ for $Q$ queries. Let $μ = \frac{1}{N} ∑_i φ(x_i)$ be the mean of the training
    feature vectors. Return the `(Q, N)` array of

    $$(φ(q) - μ) ⋅ (φ(x_j) - μ)$$

    Expand this product: each of its four terms is an entry, or a mean of entries, of `K` or `rows`.
    Both may contain integers. When `rows` equals `K`, the result is the centred kernel matrix.

    Notes: 9.3 (维度抽取, 核主成分分析)

    >>> centre_kernel_rows(np.array([[1.0, 3.0], [3.0, 9.0]]), np.array([[5.0, 15.0]]))
    array([[-3.,  3.]])
    """
    return rows - rows.mean(axis=1, keepdims=True) - K.mean(axis=0) + K.mean()


@exercise(points=3, same="up_to_sign")
def kernel_pca_project(X: np.ndarray, queries: np.ndarray, m: int, sigma: float) -> np.ndarray:
    r"""Project new samples onto the principal components of a Gaussian kernel's feature space.

    `X` has shape `(N, d)` and `queries` has shape `(Q, d)`. With $σ$ = `sigma`, the kernel is

    $$k(a, b) = \exp\left( -\frac{‖a - b‖^2}{2σ^2} \right)$$

    Let $c(a, b)$ be this kernel after centring on the mean feature vector of `X`, as defined in
    `centre_kernel_rows`. The `(N, N)` matrix of $c(x_i, x_j)$ has eigenvalues $λ_1 > … > λ_m > 0$,
    with unit eigenvectors $v_1, …, v_m$. All its other eigenvalues are less than $λ_m$.

    Return `Y`, of shape `(Q, m)`. With $v_j[i]$ entry $i$ of $v_j$, coordinate $j$ of query $q$ is

    $$\frac{1}{\sqrt{λ_j}} ∑_i v_j[i] c(q, x_i)$$

    Each column may have either sign.

    Notes: 9.3 (维度抽取, 核主成分分析)

    >>> abs(kernel_pca_project(np.array([[0.0], [1.0]]), np.array([[0.0]]), 1, 1.0)).round(3)
    array([[0.444]])
    """
    width = 2 * sigma**2
    K = np.exp(-_squared_distances(X, X) / width)
    rows = np.exp(-_squared_distances(queries, X) / width)
    lambdas, V = _largest_eigenpairs(centre_kernel_rows(K, K), m)
    return centre_kernel_rows(K, rows) @ V / np.sqrt(lambdas)


@exercise(points=3)
def geodesic_distances(X: np.ndarray, k: int) -> np.ndarray:
    """Compute geodesic distances as shortest paths in the nearest-neighbour graph.

    `X` has shape `(N, d)`, its rows are distinct, and $1 ≤ k < N$. Two samples are joined by an
    edge when either is among the `k` nearest other samples of the other. No tie affects the choice
    of neighbours. An edge is undirected, and its length is the distance between its endpoints.

    Return the `(N, N)` array of the lengths of the shortest paths, with zeros on the diagonal.
    Where no path connects two samples, the entry is -1.

    Notes: 9.3 (维度抽取, 测地距离)

    >>> geodesic_distances(np.array([[0.0, 0.0], [3.0, 0.0], [3.0, 4.0]]), 1)
    array([[0., 3., 7.],
           [3., 0., 4.],
           [7., 4., 0.]])
    """
    joined = np.eye(len(X), dtype=bool)
    np.put_along_axis(joined, _nearest_others(X, k), True, axis=1)
    paths = np.where(joined | joined.T, np.sqrt(_squared_distances(X, X)), np.inf)
    # Floyd-Warshall: allow one more sample as a stop on the way.
    for via in range(len(X)):
        paths = np.minimum(paths, paths[:, via, None] + paths[via])
    return np.where(np.isinf(paths), -1.0, paths)


@exercise(points=2, same="up_to_rotation")
def isomap_embedding(X: np.ndarray, k: int, m: int) -> np.ndarray:
    """Embed curved data with Isomap, which preserves geodesic distances.

    `X` has shape `(N, d)`. Compute the path lengths defined in `geodesic_distances` for `k`
    neighbours, and embed them in `m` dimensions as defined in `classical_mds`. Here a path connects
    every two samples, and the $m$-th largest eigenvalue is positive and larger than the next.

    Return `Y`, of shape `(N, m)`. Any rotation or reflection about the origin is accepted.

    Notes: 9.3 (维度抽取, 等距映射)

    >>> abs(isomap_embedding(np.array([[0.0, 0.0], [3.0, 0.0], [3.0, 6.0]]), 1, 1)).round(3)
    array([[4.],
           [1.],
           [5.]])
    """
    return classical_mds(geodesic_distances(X, k), m)


@exercise(points=3)
def lle_weights(X: np.ndarray, k: int, reg: float) -> np.ndarray:
    r"""Reconstruct each sample from its neighbours: the first step of locally linear embedding.

    `X` has shape `(N, d)`, its rows are distinct, and $1 ≤ k < N$. The neighbours $n_1, …, n_k$ of
    a sample $x$ are its `k` nearest other samples. No tie affects the choice of neighbours. Their
    local Gram matrix is $G_{ab} = (n_a - x) ⋅ (n_b - x)$. It is singular when $k > d$, so always
    use the regularised matrix below, where `reg` is positive:

    $$G' = G + \text{reg} ⋅ \operatorname{trace}(G) I$$

    The weights $w$ minimise $w^T G' w$ subject to $∑_a w_a = 1$, which makes $G' w$ a constant
    vector. Some may be negative. Return `W`, of shape `(N, N)`: row $i$ contains the weights of
    sample $i$ in the columns of its neighbours, and zeros elsewhere.

    Notes: 9.3 (维度抽取, 局部线性嵌入)

    >>> lle_weights(np.array([[0.0], [1.0], [4.0]]), 2, 1e-6)[1].round(3)
    array([0.75, 0.  , 0.25])
    """
    W = np.zeros((len(X), len(X)))
    for i, neighbours in enumerate(_nearest_others(X, k)):
        offsets = X[neighbours] - X[i]
        G = offsets @ offsets.T
        w = np.linalg.solve(G + reg * np.trace(G) * np.eye(k), np.ones(k))
        W[i, neighbours] = w / w.sum()
    return W


@exercise(points=2, same="up_to_rotation")
def lle_embedding(W: np.ndarray, m: int) -> np.ndarray:
    r"""Find the embedding that the given weights best reconstruct: the second step of LLE.

    `W` has shape `(N, N)` and need not be symmetric. Each row sums to 1, and $1 ≤ m < N$. Return
    the `Y`, of shape `(N, m)` and with rows $y_i$, that minimises

    $$∑_i \left\| y_i - ∑_j W_{ij} y_j \right\|^2$$

    subject to every column having mean 0 and $\frac{1}{N} Y^T Y = I$.

    Its columns are eigenvectors of $(I - W)^T (I - W)$. Only the constant vector has eigenvalue 0,
    and the `m` smallest of the other eigenvalues are less than the rest. Any rotation or reflection
    of `Y` about the origin is accepted.

    Notes: 9.3 (维度抽取, 局部线性嵌入)

    >>> W = np.array([[0.0, 2.0, -1.0], [0.5, 0.0, 0.5], [0.0, 1.0, 0.0]])
    >>> abs(lle_embedding(W, 1)).round(1)
    array([[1.3],
           [0.1],
           [1.1]])
    """
    residual = np.eye(len(W)) - W
    modes = np.linalg.eigh(residual.T @ residual).eigenvectors
    return modes[:, 1 : m + 1] * np.sqrt(len(W))


@exercise(points=3, same="up_to_rotation")
def laplacian_eigenmap(W: np.ndarray, m: int) -> np.ndarray:
    """Embed a weighted graph so that strongly connected samples are close together.

    `W` is the symmetric `(N, N)` weight matrix of a connected graph: no weight is negative, the
    diagonal is 0, and the weights may be integers. $D$ is the diagonal matrix of its row sums,
    $L = D - W$, and $1 ≤ m < N$. The generalised eigenvalue problem

    $$L v = λ D v$$

    has a trivial constant solution, with $λ = 0$.

    Return `Y`, of shape `(N, m)`, whose columns are the solutions for the `m` smallest other $λ$,
    scaled so that $Y^T D Y = I$. These $λ$ are less than the rest, but may equal each other. Any
    rotation or reflection of `Y` about the origin is accepted.

    Notes: 9.3 (维度抽取, 拉普拉斯特征映射)

    >>> abs(laplacian_eigenmap(np.array([[0, 2, 0], [2, 0, 2], [0, 2, 0]]), 1)).round(3)
    array([[0.5],
           [0. ],
           [0.5]])
    """
    degrees = W.sum(axis=1)
    L = np.diag(degrees) - W
    # With u = √D v the problem is symmetric, and orthonormal u give Yᵀ D Y = I.
    root = np.sqrt(degrees)[:, None]
    U = np.linalg.eigh(L / root / root.T).eigenvectors
    return U[:, 1 : m + 1] / root


@exercise(points=4, tolerance=1e-2)
def tsne_affinities(X: np.ndarray, perplexity: float) -> tuple[np.ndarray, np.ndarray]:
    r"""Convert distances into the neighbour probabilities that t-SNE tries to preserve.

    `X` has shape `(N, d)`. Sample $i$ selects another sample $j$ with probability

    $$C_{ij} ∝ \exp\left( -\frac{‖x_i - x_j‖^2}{2σ_i^2} \right)$$

    Each row of `C` sums to 1, and $C_{ii} = 0$. Every sample has its own $σ_i$, for which its row
    has the given `perplexity`, with $0 \ln 0 = 0$:

    $$\exp\left( -∑_j C_{ij} \ln C_{ij} \right) = \text{perplexity}$$

    The left side increases with $σ_i$, and reaches the target for some $σ_i$ between 0.001 and
    1000. Search until it is within 0.00001 of the target: entries are compared to within 0.0001. A
    row must remain accurate for an outlier whose exponentials would all underflow to 0.

    Return `(C, P)`, both of shape `(N, N)`, where $P_{ij} = (C_{ij} + C_{ji}) / (2N)$.

    Notes: 9.3 (维度抽取, 困惑度)

    >>> tsne_affinities(np.array([[0.0], [1.0], [3.0]]), 1.5)[0][0].round(2)
    array([0.  , 0.86, 0.14])
    """
    n = len(X)
    others = ~np.eye(n, dtype=bool)
    squared = _squared_distances(X, X)[others].reshape(n, n - 1)
    low, high = np.full((n, 1), 1e-6), np.full((n, 1), 1e6)
    for _ in range(50):
        # The geometric mean halves a range that spans many powers of ten.
        sigma = np.sqrt(low * high)
        logits = -squared / (2 * sigma**2)
        log_c = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        entropy = -(np.exp(log_c) * log_c).sum(axis=1, keepdims=True)
        too_wide = entropy > np.log(perplexity)
        low, high = np.where(too_wide, low, sigma), np.where(too_wide, sigma, high)
    C = np.zeros((n, n))
    C[others] = np.exp(log_c).ravel()
    return C, (C + C.T) / (2 * n)


@exercise(points=3)
def tsne_cost_and_gradient(P: np.ndarray, Y: np.ndarray) -> tuple[float, np.ndarray]:
    r"""Compute the cost of a t-SNE embedding and its gradient.

    `P`, of shape `(N, N)`, is symmetric, has a zero diagonal and sums to 1. Other entries may be 0
    too. `Y`, of shape `(N, m)`, contains the embedded points $y_i$, which may coincide. For
    $i ≠ j$,

    $$t_{ij} = \frac{1}{1 + ‖y_i - y_j‖^2}, \quad Q_{ij} = \frac{t_{ij}}{∑_{a ≠ b} t_{ab}}$$

    where the sum is over all ordered pairs. Return `(cost, gradient)`:

    $$\text{cost} = ∑_{i ≠ j} P_{ij} \ln \frac{P_{ij}}{Q_{ij}}$$

    A term with $P_{ij} = 0$ is 0. `gradient` has shape `(N, m)`, and its row $i$ is the derivative
    of the cost with respect to $y_i$:

    $$4 ∑_j (P_{ij} - Q_{ij}) t_{ij} (y_i - y_j)$$

    Notes: 9.3 (维度抽取, KL散度)

    >>> P = (1 - np.eye(3)) / 6
    >>> cost, gradient = tsne_cost_and_gradient(P, np.array([[0.0], [0.0], [1.0]]))
    >>> round(cost, 3), gradient.round(3).ravel()
    (0.057, array([-0.083, -0.083,  0.167]))
    """
    t = 1 / (1 + _squared_distances(Y, Y))
    np.fill_diagonal(t, 0)
    Q = t / t.sum()
    used = P > 0
    cost = P[used] @ np.log(P[used] / Q[used])
    pull = (P - Q) * t
    return float(cost), 4 * (pull.sum(axis=1, keepdims=True) * Y - pull @ Y)


@exercise(points=4, same="up_to_rotation")
def fisher_digit_map(
    X: np.ndarray, y: np.ndarray, queries: np.ndarray, n_components: int, m: int
) -> np.ndarray:
    """Embed handwritten digits in a few dimensions, by PCA followed by LDA.

    `X` has shape `(N, d)`, `y` has shape `(N,)` and contains each class from 0 to $M - 1$, and
    `queries` has shape `(Q, d)`. Some pixels are constant, and $N$ may be less than $d$, so $S_w$
    is singular for LDA alone.

    - First, project `X` and the queries onto the first `n_components` principal components of `X`,
      as defined in `pca_project`. Both are centred on the mean of `X`.
    - Then form $S_w$ and $S_b$ from the reduced `X` and `y`, as defined in `lda_subspace`. $S_w$ is
      now invertible. Take the solutions of $S_b w = λ S_w w$ for the `m` largest $λ$, each scaled
      so that $w^T S_w w = 1$.

    Here `1 <= m <= min(M - 1, n_components)`, and these $λ$ differ from each other and from the
    rest.

    Return `Y`, of shape `(Q, m)`: for each reduced query $z$, the `m` coordinates $w ⋅ z$. Any
    rotation or reflection about the origin is accepted.

    Notes: 9.3 (维度抽取, 主成分分析, 线性判别分析)

    >>> X, y = np.array([[0, 9], [4, 9], [10, 9], [14, 9]]), np.array([0, 0, 1, 1])
    >>> abs(fisher_digit_map(X, y, np.array([[13, 0]]), 1, 1))
    array([[3.]])
    """
    origin = X.mean(axis=0)
    basis = _largest_eigenpairs((X - origin).T @ (X - origin), n_components)[1]
    directions = _discriminant_axes((X - origin) @ basis, y, m)
    return (queries - origin) @ basis @ directions
