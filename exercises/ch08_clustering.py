"""Chapter 8: Clustering.

Samples are rows: X has shape (N, d). The K clusters count from 0, so the first cluster of the
notes is cluster 0. Distances are Euclidean unless stated otherwise, and logarithms are natural.
The notes give 8.1.4 and 8.2 only a heading, so those docstrings state the textbook form to use.
"""

import numpy as np


def standardise_features(X: np.ndarray) -> np.ndarray:
    """Give every feature mean 0 and variance 1.

    X has shape (N, d) and may hold integers. Return an (N, d) array in which each value x of a
    feature becomes (x - μ) / σ, where μ = (1/N) Σ x and σ² = (1/N) Σ (x - μ)² over the samples.
    A constant feature becomes all zeros.

    Notes: 8.1.2 (标准化)
    The notes differ: they square the whole sum in σ, where each deviation must be squared. They
    also divide by N - 1, although the scaler that they show divides by N.

    >>> standardise_features(np.array([[1.0, 7.0], [5.0, 7.0]]))
    array([[-1.,  0.],
           [ 1.,  0.]])
    """
    raise NotImplementedError


def min_max_scale(X: np.ndarray, low: float = 0.0, high: float = 1.0) -> np.ndarray:
    """Stretch every feature over the interval from low to high.

    X has shape (N, d) and may hold integers, and low < high. Return an (N, d) array in which each
    feature is shifted and scaled so that its smallest value becomes low and its largest becomes
    high. A constant feature becomes low throughout.

    Notes: 8.1.2 (区间缩放)

    >>> min_max_scale(np.array([[2.0], [3.0], [6.0]]), -1.0, 1.0)
    array([[-1. ],
           [-0.5],
           [ 1. ]])
    """
    raise NotImplementedError


def unit_length_samples(X: np.ndarray) -> np.ndarray:
    """Scale every sample to length 1.

    X has shape (N, d) and may hold integers. Return an (N, d) array in which each sample x becomes
    x / ‖x‖, with the Euclidean length. A sample of all zeros stays as it is.

    Notes: 8.1.2 (归一化)

    >>> unit_length_samples(np.array([[3.0, -4.0]]))
    array([[ 0.6, -0.8]])
    """
    raise NotImplementedError


def cosine_and_correlation(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """Measure in two ways how alike two vectors are.

    a and b have shape (d,) and may hold integers. Neither has all its entries equal. With m_a the
    mean of the entries of a, and m_b that of b, return (cosine, correlation):

        cosine = a·b / (‖a‖ ‖b‖)
        correlation = Σ (a_k - m_a)(b_k - m_b) / √(Σ (a_k - m_a)² Σ (b_k - m_b)²)

    Notes: 8.1.3 (余弦相似度, 相关系数)
    The notes differ: their covariance has the first vector in both factors. The second factor
    must hold the second vector.

    >>> np.round(cosine_and_correlation(np.array([3.0, 4.0]), np.array([4.0, 3.0])), 3)
    array([ 0.96, -1.  ])
    """
    raise NotImplementedError


def minkowski_distances(A: np.ndarray, B: np.ndarray, p: float) -> np.ndarray:
    """Compute the Minkowski distance from every row of A to every row of B.

    A has shape (N, d) and B has shape (Q, d). They may hold integers. p ≥ 1 need not be whole.
    Return an (N, Q) array whose entry [i, j] is (Σ_k |A[i, k] - B[j, k]|^p)^(1/p).
    p may be np.inf: the distance is then the limit of this formula, the largest of the d
    absolute differences.

    Notes: 8.1.3 (闵可夫斯基距离)
    The notes differ: they say that a rotation leaves these distances unchanged. That holds only
    for p = 2.

    >>> minkowski_distances(np.array([[0.0, 0.0]]), np.array([[3.0, -4.0], [1.0, 0.0]]), 1)
    array([[7., 1.]])
    """
    raise NotImplementedError


def kmeans_step(X: np.ndarray, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Run one step of k-means.

    X has shape (N, d) and centers has shape (K, d). Both may hold integers. First give every
    sample the number of its nearest centre. Any of several equally near centres is accepted.
    Then move each centre to the mean of its samples. A centre with no samples stays where it is.

    Return (labels, new_centers), of shapes (N,) and (K, d). The labels are those given before
    the centres moved, and the centres keep their order.

    Notes: 8.2 and homework 2 (K均值聚类)

    >>> kmeans_step(np.array([[0.0], [1.0], [5.0]]), np.array([[0.0], [4.0]]))
    (array([0, 0, 1]), array([[0.5],
           [5. ]]))
    """
    raise NotImplementedError


def is_kmeans_result(X: np.ndarray, labels: np.ndarray) -> bool:
    """Decide whether k-means could have ended with this partition.

    X has shape (N, d) and may hold integers. labels has shape (N,) and holds each cluster from 0
    to K-1 at least once, with K ≥ 1. k-means draws its borders halfway between the cluster means,
    so it can end here exactly when no sample is strictly nearer to the mean of another cluster
    than to the mean of its own. A sample on a border is allowed. The partition need not be the
    best one.

    Notes: 8.2 and homework 1 (K均值聚类, 中垂线)

    >>> is_kmeans_result(np.array([[0.0], [1.0], [5.0]]), np.array([0, 1, 1]))
    False
    """
    raise NotImplementedError


def kmeans_plus_plus(X: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Choose the starting centres of k-means by the k-means++ rule.

    X has shape (N, d), with at least K different rows. The randomness is given to you: draws has
    shape (K,) and holds numbers in [0, 1), one for each centre in turn.

    For the first centre, every sample has the probability 1/N. For each later one, a sample's
    probability is proportional to its squared distance from the nearest centre chosen so far.
    A draw u picks the first row i for which P(0) + ... + P(i) is strictly above u, so a sample
    of probability 0 is never picked. Return the K row numbers, in the order chosen.

    Notes: 8.2 (经典聚类算法)

    >>> kmeans_plus_plus(np.array([[0.0], [1.0], [3.0]]), np.array([0.2, 0.15]))
    array([0, 2])
    """
    raise NotImplementedError


def kmeans_loop(
    X: np.ndarray, centres: np.ndarray, max_steps: int = 100
) -> tuple[np.ndarray, np.ndarray, float]:
    """Run k-means from a given start.

    X has shape (N, d) and centres has shape (K, d). Both may hold integers. A step gives every
    sample to its nearest centre, the lowest-numbered one in a tie, and then moves each centre to
    the mean of its samples. A centre with no samples stays where it is. Stop after a step that
    moves no centre, or after max_steps ≥ 1 steps.

    Return (labels, final_centres, sse), of shapes (N,), (K, d) and a number. The centres keep
    their order. labels holds each sample's nearest final centre, even if the steps ran out, and
    sse is the sum of the squared distances from the samples to those centres.

    Notes: 8.2 and homework 2 (K均值聚类)

    >>> kmeans_loop(np.array([[0.0], [1.0], [5.0]]), np.array([[0.0], [1.0]]))
    (array([0, 0, 1]), array([[0.5],
           [5. ]]), 0.5)
    """
    raise NotImplementedError


def pair_counting_indices(labels: np.ndarray, truth: np.ndarray) -> tuple[float, float, float]:
    """Compare a clustering with the true classes by three external indices.

    labels and truth have shape (N,), with N ≥ 2. They hold any integers: only which samples share
    a number matters. Of the N(N-1)/2 pairs of different samples, a are together in both
    partitions, b only in labels, c only in truth, and d in neither. Return (rand, jaccard, fm),
    the last being the Fowlkes-Mallows index:

        rand = (a + d) / (a + b + c + d)
        jaccard = a / (a + b + c)
        fm = a / √((a + b)(a + c))

    When a is 0, jaccard and fm are both 0.

    Notes: 8.1.4 (聚类性能评价指标, 外部指标)

    >>> pair_counting_indices(np.array([0, 0, 0, 1, 1]), np.array([7, 7, 3, 3, 3]))
    (0.6, 0.3333333333333333, 0.5)
    """
    raise NotImplementedError


def davies_bouldin_and_dunn(X: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """Judge a clustering without the true classes, by two internal indices.

    X has shape (N, d) and its rows differ. labels has shape (N,) and holds each cluster from 0 to
    K-1 at least once, with 2 ≤ K < N. Cluster k has the mean m_k, and the means differ. Its spread
    s_k is the average distance from its samples to m_k. Return (davies_bouldin, dunn):

        davies_bouldin = (1/K) Σ_k max over j ≠ k of (s_k + s_j) / ‖m_k - m_j‖
        dunn = (least distance between two samples of different clusters)
               / (greatest distance between two samples of one cluster)

    A cluster may have a single sample. Good clusters make the first small and the second large.

    Notes: 8.1.4 (聚类性能评价指标, 内部指标)

    >>> davies_bouldin_and_dunn(np.array([[0.0], [2.0], [5.0]]), np.array([0, 0, 1]))
    (0.25, 1.5)
    """
    raise NotImplementedError


def silhouette_values(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Measure how well each sample sits in its cluster.

    X has shape (N, d) and its rows differ. labels has shape (N,) and holds each cluster from 0 to
    K-1 at least once, with K ≥ 2. For one sample, a is its average distance to the other samples
    of its own cluster. Its average distance to the samples of another cluster is worked out for
    each such cluster, and b is the least of these. Return the N values (b - a) / max(a, b).
    A sample that is alone in its cluster gets 0.

    Notes: 8.1.4 (聚类性能评价指标, 轮廓系数)

    >>> silhouette_values(np.array([[0.0], [1.0], [5.0]]), np.array([0, 0, 1]))
    array([0.8 , 0.75, 0.  ])
    """
    raise NotImplementedError


def dbscan_labels(X: np.ndarray, eps: float, min_samples: int) -> np.ndarray:
    """Cluster by density with DBSCAN.

    X has shape (N, d). A sample's neighbours are the samples at a distance of at most eps, itself
    included. A core sample has at least min_samples neighbours. Two core samples share a cluster
    exactly when a chain of neighbouring core samples links them. A sample that is not core joins
    the cluster of a core neighbour, and any of them is accepted. With no core neighbour, it is
    noise.

    Return N labels: -1 for noise, and a number from 0 up for each cluster. Any numbering of the
    clusters is accepted.

    Notes: 8.1.1, 8.2 and homework 1 (基于密度的簇)

    >>> dbscan_labels(np.array([[0.0], [1.0], [2.0], [9.0]]), 1.0, 3)
    array([ 0,  0,  0, -1])
    """
    raise NotImplementedError


def agglomerative_merges(D: np.ndarray, linkage: str) -> tuple[np.ndarray, np.ndarray]:
    """Build a dendrogram by merging the two nearest clusters until one is left.

    D is the symmetric (N, N) matrix of distances between N ≥ 2 samples, and may hold integers.
    At the start, sample i is cluster i. Merge t, counted from 0, makes cluster N + t. The distance
    between two clusters comes from all the distances between a sample of one and a sample of the
    other: their least for the linkage "single", their greatest for "complete", and their mean for
    "average". Any of several equally near pairs of clusters is accepted.

    Return (pairs, heights), of shapes (N-1, 2) and (N-1,). pairs[t] holds the numbers of the two
    clusters that merge t joins, in either order, and heights[t] is the distance between them.

    Notes: 8.1.1 and 8.2 (基于层次的聚类)

    >>> agglomerative_merges(np.array([[0, 1, 5], [1, 0, 4], [5, 4, 0]]), "average")
    (array([[0, 1],
           [2, 3]]), array([1. , 4.5]))
    """
    raise NotImplementedError


def mixture_e_step(
    X: np.ndarray, weights: np.ndarray, means: np.ndarray, covs: np.ndarray
) -> tuple[np.ndarray, float]:
    """Share each sample among the components of a Gaussian mixture: the E step of EM.

    X has shape (N, d), weights (K,), means (K, d) and covs (K, d, d). The weights w_k are positive
    and sum to 1, and the covariances C_k are positive definite. The mixture's density is

        p(x) = Σ_k w_k g_k(x)
        g_k(x) = exp(-½ (x - m_k)ᵀ C_k⁻¹ (x - m_k)) / √((2π)^d det C_k)

    Return (R, log_likelihood). R, of shape (N, K), holds the responsibilities
    R[n, k] = w_k g_k(x_n) / p(x_n), and log_likelihood = Σ_n ln p(x_n). Both must stay accurate
    for a sample so far away that every g_k(x) rounds to 0.

    Notes: 8.2 (高斯混合模型)

    >>> means, covs = np.array([[0.0], [2.0]]), np.ones((2, 1, 1))
    >>> R, log_likelihood = mixture_e_step(np.array([[1.0]]), np.array([0.25, 0.75]), means, covs)
    >>> R.round(3), round(log_likelihood, 3)
    (array([[0.25, 0.75]]), -1.419)
    """
    raise NotImplementedError


def mixture_m_step(X: np.ndarray, R: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Refit a Gaussian mixture to given responsibilities: the M step of EM.

    X has shape (N, d). R has shape (N, K): R[n, k] is component k's share of sample n, and each
    row sums to 1. Every N_k = Σ_n R[n, k] is positive, but may be below 1. Return
    (weights, means, covs), of shapes (K,), (K, d) and (K, d, d), also when d or K is 1:

        w_k = N_k / N
        m_k = (1/N_k) Σ_n R[n, k] x_n
        C_k = (1/N_k) Σ_n R[n, k] (x_n - m_k)(x_n - m_k)ᵀ

    Notes: 8.2 (高斯混合模型)

    >>> mixture_m_step(np.array([[0.0], [4.0]]), np.array([[1.0], [1.0]]))
    (array([1.]), array([[2.]]), array([[[4.]]]))
    """
    raise NotImplementedError


def fit_gaussian_mixture(
    X: np.ndarray, start_means: np.ndarray, steps: int, extra_var: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Cluster flowers and wines, without their labels, by fitting a Gaussian mixture with EM.

    X has shape (N, d) and start_means has shape (K, d). Start with these means, weights of 1/K
    and identity covariances. Run exactly `steps` ≥ 1 steps. Each is an E step and then an M step,
    as mixture_e_step and mixture_m_step define them. After every M step, add extra_var > 0 to the
    diagonal of every covariance, so that no component can collapse onto a few samples.

    Return (weights, means, covs, history). The first three are the final mixture, of shapes (K,),
    (K, d) and (K, d, d), in the order of start_means. history, of shape (steps + 1,), holds the
    log-likelihood Σ_n ln p(x_n) at the start and after each step.

    Every component keeps some share of the samples. The results must stay accurate when unscaled
    features make a sample's density round to 0.

    Notes: 8.2 and homework 1 (高斯混合模型)

    >>> fit = fit_gaussian_mixture(np.array([[0.0], [2.0]]), np.array([[0.0]]), 1, 0.5)
    >>> fit[1], fit[2], fit[3].round(3)
    (array([[1.]]), array([[[1.5]]]), array([-3.838, -2.91 ]))
    """
    raise NotImplementedError
