"""Chapter 8: Clustering.

Samples are rows: `X` has shape `(N, d)`. The $K$ clusters are indexed from 0, so the first cluster
of the notes is cluster 0. Distances are Euclidean unless stated otherwise, and logarithms are
natural. The notes have only a heading for 8.1.4 and 8.2, so those docstrings state the textbook
form to use.
"""

import numpy as np

from grader import exercise


def _squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return ((A[:, None] - B) ** 2).sum(axis=2)


def _distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return np.sqrt(_squared_distances(A, B))


def _cluster_means(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([X[labels == k].mean(axis=0) for k in np.unique(labels)])


@exercise(points=1)
def standardise_features(X: np.ndarray) -> np.ndarray:
    r"""Standardise every feature to mean 0 and variance 1.

    `X` has shape `(N, d)` and may contain integers. Return an `(N, d)` array in which each value
    $x$ of a feature becomes $(x - μ) / σ$, where, with sums over the samples,

    $$μ = \frac{1}{N} ∑_n x_n, \quad σ^2 = \frac{1}{N} ∑_n (x_n - μ)^2$$

    A constant feature becomes all zeros.

    Notes: 8.1.2 (标准化)
    The notes differ: they square the whole sum in σ, where each deviation must be squared. They
    also divide by N - 1, although the scaler that they show divides by N.

    >>> standardise_features(np.array([[1.0, 7.0], [5.0, 7.0]]))
    array([[-1.,  0.],
           [ 1.,  0.]])
    """
    centred = X - X.mean(axis=0)
    sigma = X.std(axis=0)
    # Rounding can leave a constant feature with a tiny σ, but its range is exactly 0.
    return centred / np.where(np.ptp(X, axis=0) > 0, sigma, np.inf)


@exercise(points=1)
def min_max_scale(X: np.ndarray, low: float = 0.0, high: float = 1.0) -> np.ndarray:
    """Scale every feature to the interval from `low` to `high`.

    `X` has shape `(N, d)` and may contain integers, and `low < high`. Return an `(N, d)` array in
    which each feature is shifted and scaled so that its minimum becomes `low` and its maximum
    becomes `high`. Every value of a constant feature becomes `low`.

    Notes: 8.1.2 (区间缩放)

    >>> min_max_scale(np.array([[2.0], [3.0], [6.0]]), -1.0, 1.0)
    array([[-1. ],
           [-0.5],
           [ 1. ]])
    """
    span = np.ptp(X, axis=0)
    shares = (X - X.min(axis=0)) / np.where(span > 0, span, np.inf)
    return low + (high - low) * shares


@exercise(points=1)
def unit_length_samples(X: np.ndarray) -> np.ndarray:
    """Normalise every sample to length 1.

    `X` has shape `(N, d)` and may contain integers. Return an `(N, d)` array in which each sample
    $x$ becomes $x / ‖x‖$, with the Euclidean norm. A sample of all zeros is unchanged.

    Notes: 8.1.2 (归一化)

    >>> unit_length_samples(np.array([[3.0, -4.0]]))
    array([[ 0.6, -0.8]])
    """
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return X / np.where(lengths > 0, lengths, np.inf)


@exercise(points=1)
def cosine_and_correlation(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    r"""Compute the cosine similarity and the correlation coefficient of two vectors.

    `a` and `b` have shape `(d,)` and may contain integers. Neither has all its entries equal. Let
    $m_a$ be the mean of the entries of `a`, and $m_b$ that of `b`. Return `(cosine, correlation)`:

    $$\text{cosine} = \frac{a ⋅ b}{‖a‖ ‖b‖}$$

    $$\text{correlation} = \frac{∑_k (a_k-m_a)(b_k-m_b)}{\sqrt{∑_k (a_k-m_a)^2 ∑_k (b_k-m_b)^2}}$$

    Notes: 8.1.3 (余弦相似度, 相关系数)
    The notes differ: their covariance has the first vector in both factors. The second factor
    must contain the second vector.

    >>> np.round(cosine_and_correlation(np.array([3.0, 4.0]), np.array([4.0, 3.0])), 3)
    array([ 0.96, -1.  ])
    """

    def cosine(u: np.ndarray, v: np.ndarray) -> float:
        return float(u @ v / (np.linalg.norm(u) * np.linalg.norm(v)))

    return cosine(a, b), cosine(a - a.mean(), b - b.mean())


@exercise(points=2)
def minkowski_distances(A: np.ndarray, B: np.ndarray, p: float) -> np.ndarray:
    r"""Compute the Minkowski distance from every row of `A` to every row of `B`.

    `A` has shape `(N, d)` and `B` has shape `(Q, d)`. They may contain integers. $p ≥ 1$ need not
    be an integer. Return an `(N, Q)` array whose entry `[i, j]` is

    $$\left( ∑_k |A_{ik} - B_{jk}|^p \right)^{1/p}$$

    `p` may be `np.inf`: the distance is then the limit of this formula, the largest of the $d$
    absolute differences.

    Notes: 8.1.3 (闵可夫斯基距离)
    The notes differ: they say that a rotation leaves these distances unchanged. That is true only
    for p = 2.

    >>> minkowski_distances(np.array([[0.0, 0.0]]), np.array([[3.0, -4.0], [1.0, 0.0]]), 1)
    array([[7., 1.]])
    """
    gaps = np.abs(A[:, None] - B).astype(float)
    if p == np.inf:
        return gaps.max(axis=2)
    return (gaps**p).sum(axis=2) ** (1 / p)


@exercise(points=2)
def kmeans_step(X: np.ndarray, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Run one step of k-means.

    `X` has shape `(N, d)` and `centers` has shape `(K, d)`. Both may contain integers. First label
    every sample with the index of its nearest centre. Any of several equally near centres is
    accepted. Then move each centre to the mean of its samples. A centre with no samples is
    unchanged.

    Return `(labels, new_centers)`, of shapes `(N,)` and `(K, d)`. The labels are those assigned
    before the centres moved, and the centres keep their order.

    Notes: 8.2 and homework 2 (K均值聚类)

    >>> kmeans_step(np.array([[0.0], [1.0], [5.0]]), np.array([[0.0], [4.0]]))
    (array([0, 0, 1]), array([[0.5],
           [5. ]]))
    """
    labels = _squared_distances(X, centers).argmin(axis=1)
    new_centers = centers.astype(float)
    for k in np.unique(labels):
        new_centers[k] = X[labels == k].mean(axis=0)
    return labels, new_centers


@exercise(points=2)
def is_kmeans_result(X: np.ndarray, labels: np.ndarray) -> bool:
    """Decide whether k-means could have converged to this partition.

    `X` has shape `(N, d)` and may contain integers. `labels` has shape `(N,)` and contains each
    cluster from 0 to $K - 1$ at least once, with $K ≥ 1$. The boundaries of k-means lie halfway
    between the cluster means, so it can stop at this partition if and only if no sample is strictly
    nearer to the mean of another cluster than to the mean of its own. A sample on a boundary is
    allowed. The partition need not be optimal.

    Notes: 8.2 and homework 1 (K均值聚类, 中垂线)

    >>> is_kmeans_result(np.array([[0.0], [1.0], [5.0]]), np.array([0, 1, 1]))
    False
    """
    distances = _squared_distances(X, _cluster_means(X, labels))
    own = distances[np.arange(len(X)), labels]
    return bool(np.all(own <= distances.min(axis=1)))


@exercise(points=2)
def kmeans_plus_plus(X: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Choose the initial centres of k-means by the k-means++ rule.

    `X` has shape `(N, d)`, with at least $K$ distinct rows. The random numbers are given: `draws`
    has shape `(K,)` and contains numbers in $[0, 1)$, one for each successive centre.

    For the first centre, every sample has probability $1/N$. For each later one, a sample's
    probability is proportional to its squared distance from the nearest centre chosen so far. A
    draw $u$ selects the first row $i$ for which $P(0) + … + P(i)$ is strictly greater than $u$, so
    a sample of probability 0 is never selected. Return the $K$ row indices, in the order chosen.

    Notes: 8.2 (经典聚类算法)

    >>> kmeans_plus_plus(np.array([[0.0], [1.0], [3.0]]), np.array([0.2, 0.15]))
    array([0, 2])
    """
    weights = np.ones(len(X))
    chosen = []
    for u in draws:
        totals = np.cumsum(weights)
        chosen.append(np.searchsorted(totals, u * totals[-1], side="right"))
        weights = _squared_distances(X, X[chosen]).min(axis=1)
    return np.array(chosen)


@exercise(points=3)
def kmeans_loop(
    X: np.ndarray, centres: np.ndarray, max_steps: int = 100
) -> tuple[np.ndarray, np.ndarray, float]:
    """Run k-means from given initial centres.

    `X` has shape `(N, d)` and `centres` has shape `(K, d)`. Both may contain integers. A step
    assigns every sample to its nearest centre, the one with the lowest index in a tie, and then
    moves each centre to the mean of its samples. A centre with no samples is unchanged. Stop after
    a step that moves no centre, or after `max_steps` steps, where `max_steps` is at least 1.

    Return `(labels, final_centres, sse)`: arrays of shapes `(N,)` and `(K, d)`, and a number. The
    centres keep their order. `labels` contains the index of each sample's nearest final centre,
    even if the step limit was reached, and `sse` is the sum of the squared distances from the
    samples to those centres.

    Notes: 8.2 and homework 2 (K均值聚类)

    >>> kmeans_loop(np.array([[0.0], [1.0], [5.0]]), np.array([[0.0], [1.0]]))
    (array([0, 0, 1]), array([[0.5],
           [5. ]]), 0.5)
    """
    for _ in range(max_steps):
        previous = centres
        centres = kmeans_step(X, centres)[1]
        if np.array_equal(centres, previous):
            break
    squared = _squared_distances(X, centres)
    return squared.argmin(axis=1), centres, float(squared.min(axis=1).sum())


@exercise(points=2)
def pair_counting_indices(labels: np.ndarray, truth: np.ndarray) -> tuple[float, float, float]:
    r"""Compare a clustering with the true classes by three external indices.

    `labels` and `truth` have shape `(N,)`, with $N ≥ 2$. They contain arbitrary integers: it
    matters only which samples have equal values. Of the $N(N - 1)/2$ pairs of different samples,
    $a$ are in the same cluster in both partitions, $b$ only in `labels`, $c$ only in `truth`, and
    $d$ in neither. Return `(rand, jaccard, fm)`, where `fm` is the Fowlkes-Mallows index:

    $$\text{rand} = \frac{a + d}{a + b + c + d}$$

    $$\text{jaccard} = \frac{a}{a + b + c}$$

    $$\text{fm} = \frac{a}{\sqrt{(a + b)(a + c)}}$$

    When $a = 0$, `jaccard` and `fm` are both 0.

    Notes: 8.1.4 (聚类性能评价指标, 外部指标)

    >>> pair_counting_indices(np.array([0, 0, 0, 1, 1]), np.array([7, 7, 3, 3, 3]))
    (0.6, 0.3333333333333333, 0.5)
    """
    i, j = np.triu_indices(len(labels), k=1)
    found, true = labels[i] == labels[j], truth[i] == truth[j]
    rand = float(np.mean(found == true))
    a = np.sum(found & true)
    if a == 0:
        return rand, 0.0, 0.0
    return rand, float(a / np.sum(found | true)), float(a / np.sqrt(found.sum() * true.sum()))


@exercise(points=2)
def davies_bouldin_and_dunn(X: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    r"""Evaluate a clustering without the true classes, by two internal indices.

    `X` has shape `(N, d)` and its rows are distinct. `labels` has shape `(N,)` and contains each
    cluster from 0 to $K - 1$ at least once, with $2 ≤ K < N$. Cluster $k$ has mean $m_k$, and the
    means are distinct. Its spread $s_k$ is the average distance from its samples to $m_k$. Return
    `(davies_bouldin, dunn)`. The Davies-Bouldin index is

    $$\frac{1}{K} ∑_k \max_{j ≠ k} \frac{s_k + s_j}{‖m_k - m_j‖}$$

    The Dunn index is the minimum distance between two samples of different clusters, divided by the
    maximum distance between two samples of the same cluster.

    A cluster may have a single sample. Good clusters make the first index small and the second
    large.

    Notes: 8.1.4 (聚类性能评价指标, 内部指标)

    >>> davies_bouldin_and_dunn(np.array([[0.0], [2.0], [5.0]]), np.array([0, 0, 1]))
    (0.25, 1.5)
    """
    means = _cluster_means(X, labels)
    radii = np.linalg.norm(X - means[labels], axis=1)
    spreads = np.bincount(labels, radii) / np.bincount(labels)
    apart = _distances(means, means)
    np.fill_diagonal(apart, np.inf)
    worst = ((spreads[:, None] + spreads) / apart).max(axis=1)
    distances, together = _distances(X, X), labels[:, None] == labels
    return float(worst.mean()), float(distances[~together].min() / distances[together].max())


@exercise(points=3)
def silhouette_values(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    r"""Compute the silhouette coefficient of each sample.

    `X` has shape `(N, d)` and its rows are distinct. `labels` has shape `(N,)` and contains each
    cluster from 0 to $K - 1$ at least once, with $K ≥ 2$. For one sample, $a$ is its average
    distance to the other samples of its own cluster. For each other cluster, compute the sample's
    average distance to the samples of that cluster; $b$ is the minimum of these averages. Return
    the $N$ values

    $$\frac{b - a}{\max(a, b)}$$

    The value is 0 for a sample that is the only member of its cluster.

    Notes: 8.1.4 (聚类性能评价指标, 轮廓系数)

    >>> silhouette_values(np.array([[0.0], [1.0], [5.0]]), np.array([0, 0, 1]))
    array([0.8 , 0.75, 0.  ])
    """
    member = labels[:, None] == np.unique(labels)
    sizes = member.sum(axis=0)
    sums = _distances(X, X) @ member
    companions = sizes[labels] - 1
    a = sums[member] / np.maximum(companions, 1)
    b = np.where(member, np.inf, sums / sizes).min(axis=1)
    return np.where(companions > 0, (b - a) / np.maximum(a, b), 0.0)


@exercise(points=3, same="partition")
def dbscan_labels(X: np.ndarray, eps: float, min_samples: int) -> np.ndarray:
    """Cluster by density with DBSCAN.

    `X` has shape `(N, d)`. A sample's neighbours are the samples at a distance of at most `eps`,
    including itself. A core sample has at least `min_samples` neighbours. Two core samples are in
    the same cluster if and only if a chain of neighbouring core samples connects them. A non-core
    sample joins the cluster of a core neighbour, and any of them is accepted. If it has no core
    neighbour, it is noise.

    Return $N$ labels: -1 for noise, and a non-negative integer for each cluster. Any numbering of
    the clusters is accepted.

    Notes: 8.1.1, 8.2 and homework 1 (基于密度的簇)

    >>> dbscan_labels(np.array([[0.0], [1.0], [2.0], [9.0]]), 1.0, 3)
    array([ 0,  0,  0, -1])
    """
    near = _distances(X, X) <= eps
    core = near.sum(axis=1) >= min_samples
    labels = np.full(len(X), -1)
    for start in np.flatnonzero(core):
        cluster = labels.max() + 1
        frontier = near[start] & (labels < 0)
        while frontier.any():
            labels[frontier] = cluster
            frontier = near[frontier & core].any(axis=0) & (labels < 0)
    return labels


@exercise(points=4, same=("set_of_sets", "close"))
def agglomerative_merges(D: np.ndarray, linkage: str) -> tuple[np.ndarray, np.ndarray]:
    """Build a dendrogram by merging the two nearest clusters until one is left.

    `D` is the symmetric `(N, N)` matrix of distances between $N ≥ 2$ samples, and may contain
    integers. Initially, sample $i$ is cluster $i$. Merge $t$, indexed from 0, creates cluster
    $N + t$. The distance between two clusters is computed from all the distances between a sample
    of one and a sample of the other. By `linkage`, it is:

    - `"single"`: their minimum.
    - `"complete"`: their maximum.
    - `"average"`: their mean.

    Any of several equally near pairs of clusters is accepted.

    Return `(pairs, heights)`, of shapes `(N-1, 2)` and `(N-1,)`. `pairs[t]` contains the indices of
    the two clusters that merge $t$ joins, in either order, and `heights[t]` is the distance between
    them.

    Notes: 8.1.1 and 8.2 (基于层次的聚类)

    >>> agglomerative_merges(np.array([[0, 1, 5], [1, 0, 4], [5, 4, 0]]), "average")
    (array([[0, 1],
           [2, 3]]), array([1. , 4.5]))
    """
    n = len(D)
    gaps = D.astype(float)
    np.fill_diagonal(gaps, np.inf)
    names, sizes = np.arange(n), np.ones(n)
    pairs, heights = [], []
    for name in range(n, 2 * n - 1):
        i, j = divmod(int(gaps.argmin()), n)
        pairs.append(np.sort(names[[i, j]]))
        heights.append(gaps[i, j])
        # The union takes over row i, and its distances follow from those of its two parts.
        if linkage == "single":
            row = np.minimum(gaps[i], gaps[j])
        elif linkage == "complete":
            row = np.maximum(gaps[i], gaps[j])
        else:
            row = np.average(gaps[[i, j]], axis=0, weights=sizes[[i, j]])
        gaps[i] = gaps[:, i] = row
        gaps[j] = gaps[:, j] = gaps[i, i] = np.inf
        names[i], sizes[i] = name, sizes[i] + sizes[j]
    return np.array(pairs), np.array(heights)


@exercise(points=3)
def mixture_e_step(
    X: np.ndarray, weights: np.ndarray, means: np.ndarray, covs: np.ndarray
) -> tuple[np.ndarray, float]:
    r"""Compute the responsibilities of a Gaussian mixture: the E step of EM.

    `X` has shape `(N, d)`, `weights` `(K,)`, `means` `(K, d)` and `covs` `(K, d, d)`. The weights
    $w_k$ are positive and sum to 1, the means are $m_k$, and the covariances $C_k$ are positive
    definite. The density of the mixture is

    $$p(x) = ∑_k w_k g_k(x)$$

    $$g_k(x) = \frac{\exp(-\frac{1}{2} (x-m_k)^T C_k^{-1} (x-m_k))}{\sqrt{(2π)^d \det C_k}}$$

    Return `(R, log_likelihood)`. `R`, of shape `(N, K)`, contains the responsibilities
    $R_{nk} = w_k g_k(x_n) / p(x_n)$, and `log_likelihood` is $∑_n \ln p(x_n)$. Both must remain
    accurate for a sample so distant that every $g_k(x)$ underflows to 0.

    Notes: 8.2 (高斯混合模型)

    >>> means, covs = np.array([[0.0], [2.0]]), np.ones((2, 1, 1))
    >>> R, log_likelihood = mixture_e_step(np.array([[1.0]]), np.array([0.25, 0.75]), means, covs)
    >>> R.round(3), round(log_likelihood, 3)
    (array([[0.25, 0.75]]), -1.419)
    """
    offsets = X[:, None] - means
    quadratic = np.einsum("nki,kij,nkj->nk", offsets, np.linalg.inv(covs), offsets)
    log_dets = np.linalg.slogdet(2 * np.pi * covs).logabsdet
    log_joint = np.log(weights) - 0.5 * (quadratic + log_dets)
    log_p = np.logaddexp.reduce(log_joint, axis=1, keepdims=True)
    return np.exp(log_joint - log_p), float(log_p.sum())


@exercise(points=2)
def mixture_m_step(X: np.ndarray, R: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    r"""Refit a Gaussian mixture to given responsibilities: the M step of EM.

    `X` has shape `(N, d)`. `R` has shape `(N, K)`: `R[n, k]` is the responsibility of component $k$
    for sample $n$, and each row sums to 1. Every $N_k = ∑_n R_{nk}$ is positive, but may be less
    than 1. Return `(weights, means, covs)`, of shapes `(K,)`, `(K, d)` and `(K, d, d)`, also when
    $d$ or $K$ is 1:

    $$w_k = \frac{N_k}{N}$$

    $$m_k = \frac{1}{N_k} ∑_n R_{nk} x_n$$

    $$C_k = \frac{1}{N_k} ∑_n R_{nk} (x_n - m_k)(x_n - m_k)^T$$

    Notes: 8.2 (高斯混合模型)

    >>> mixture_m_step(np.array([[0.0], [4.0]]), np.array([[1.0], [1.0]]))
    (array([1.]), array([[2.]]), array([[[4.]]]))
    """
    counts = R.sum(axis=0)
    means = R.T @ X / counts[:, None]
    deviations = X[:, None] - means
    scatters = np.einsum("nk,nki,nkj->kij", R, deviations, deviations)
    return counts / len(X), means, scatters / counts[:, None, None]


@exercise(points=4)
def fit_gaussian_mixture(
    X: np.ndarray, start_means: np.ndarray, steps: int, extra_var: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    r"""Cluster flowers and wines, without their labels, by fitting a Gaussian mixture with EM.

    `X` has shape `(N, d)` and `start_means` has shape `(K, d)`. Start with these means, weights of
    $1/K$ and identity covariances. Run exactly `steps` steps, where `steps` is at least 1. Each is
    an E step followed by an M step, as defined in `mixture_e_step` and `mixture_m_step`. After
    every M step, add `extra_var`, which is positive, to the diagonal of every covariance, so that
    no component can collapse onto a few samples.

    Return `(weights, means, covs, history)`. The first three are the final mixture, of shapes
    `(K,)`, `(K, d)` and `(K, d, d)`, in the order of `start_means`. `history`, of shape
    `(steps + 1,)`, contains the log-likelihood $∑_n \ln p(x_n)$ at the start and after each step.

    Every component keeps a positive total responsibility. The results must remain accurate when
    unscaled features make a sample's density underflow to 0.

    Notes: 8.2 and homework 1 (高斯混合模型)

    >>> fit = fit_gaussian_mixture(np.array([[0.0], [2.0]]), np.array([[0.0]]), 1, 0.5)
    >>> fit[1], fit[2], fit[3].round(3)
    (array([[1.]]), array([[[1.5]]]), array([-3.838, -2.91 ]))
    """
    k, d = start_means.shape
    weights, means, covs = np.full(k, 1 / k), start_means, np.tile(np.eye(d), (k, 1, 1))
    R, at_start = mixture_e_step(X, weights, means, covs)
    history = [at_start]
    for _ in range(steps):
        weights, means, covs = mixture_m_step(X, R)
        covs = covs + extra_var * np.eye(d)
        R, log_likelihood = mixture_e_step(X, weights, means, covs)
        history.append(log_likelihood)
    return weights, means, covs, np.array(history)
