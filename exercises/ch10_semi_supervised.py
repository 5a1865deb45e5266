"""Chapter 10: Semi-supervised learning.

X, of shape (N, d), holds the labelled and the unlabelled samples together, in any order. In y, of
shape (N,), classes count from 0 and -1 marks a sample with no label. Every class from 0 to M-1 has
at least one labelled sample. Only the two S3VM exercises differ: there the classes are +1 and -1,
and 0 marks a sample with no label. Distances are Euclidean. The notes give these methods only a
heading, so each docstring states the textbook form to use.
"""

import numpy as np


def confident_pseudo_labels(y: np.ndarray, posteriors: np.ndarray, threshold: float) -> np.ndarray:
    """Adopt a classifier's confident guesses as labels.

    Row i of posteriors, of shape (N, M), holds sample i's class probabilities. An unlabelled
    sample takes its most probable class if that probability is at least threshold, and otherwise
    keeps -1. The threshold is above 0.5. A given label never changes. Return all N labels.

    Notes: 10.2 (伪标签)

    >>> posteriors = np.array([[0.1, 0.9], [0.2, 0.8], [0.05, 0.95], [0.6, 0.4]])
    >>> confident_pseudo_labels(np.array([0, 1, -1, -1]), posteriors, 0.9)
    array([ 0,  1,  1, -1])
    """
    raise NotImplementedError


def s3vm_objective(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float, C_unlabelled: float
) -> float:
    """Evaluate the objective of the semi-supervised support vector machine.

    y is +1 or -1, or 0 for an unlabelled sample. With w of shape (d,) and f(x) = w·x + b, return

        ½‖w‖² + C·Σ_labelled max(0, 1 - y·f(x)) + C_unlabelled·Σ_unlabelled max(0, 1 - |f(x)|).

    The last sum charges for unlabelled samples inside the margin, so a boundary through a gap in
    the data is cheap. Both are sums, not means, and either may be empty.

    Notes: 10.2 (半监督支持向量机)

    >>> s3vm_objective(np.array([[2.0], [-0.25]]), np.array([1, 0]), np.array([1.0]), 0.0, 1.0, 2.0)
    2.0
    """
    raise NotImplementedError


def knn_affinity_graph(X: np.ndarray, k: int, sigma: float) -> np.ndarray:
    """Join near samples into a weighted graph.

    The neighbours of a sample are the k other samples nearest to it, where 1 ≤ k < N, and any more
    that are exactly as far away as the k-th. A duplicate of a sample counts as another sample.
    Join i and j if either is a neighbour of the other. Return the symmetric (N, N) matrix that
    holds exp(-‖x_i - x_j‖² / (2·sigma²)) for joined pairs, and 0 elsewhere and on the diagonal.

    Notes: 10.1.2, 10.2 (平滑假设, 近邻图)

    >>> knn_affinity_graph(np.array([[0.0], [1.0], [3.0]]), 1, 1.0).round(2)
    array([[0.  , 0.61, 0.  ],
           [0.61, 0.  , 0.14],
           [0.  , 0.14, 0.  ]])
    """
    raise NotImplementedError


def self_training(X: np.ndarray, y: np.ndarray, threshold: float, max_rounds: int) -> np.ndarray:
    """Let a nearest-mean classifier teach itself.

    Each round finds the mean m_c of the samples that now have label c, given or adopted. The
    posterior p(c | x) is proportional to exp(-½‖x - m_c‖²), with no prior, and sums to 1 over the
    classes. Then all the unlabelled samples whose largest posterior is at least threshold adopt
    that class together. The threshold is above 0.5. No label, given or adopted, ever changes.

    Stop when a round adopts nothing, or after max_rounds rounds. Return all N labels, with -1 for
    samples still unlabelled. A sample may be so far from every mean that all the exponentials
    underflow, and its posterior must still be right.

    Notes: 10.2 (自训练)

    >>> self_training(np.array([[0.0], [4.0], [3.9], [2.0]]), np.array([0, 1, -1, -1]), 0.9, 5)
    array([ 0,  1,  1, -1])
    """
    raise NotImplementedError


def co_training(view1: np.ndarray, view2: np.ndarray, y: np.ndarray, rounds: int) -> np.ndarray:
    """Let two views of the same samples teach each other.

    The views have shapes (N, d1) and (N, d2) and share one set of labels, with M ≥ 2 classes. In a
    round, view1 takes a turn and then view2 does. A turn uses that view's features alone:

    1. Find the mean of each class from all the labels so far, the previous turn's included.
    2. An unlabelled sample's confidence is its squared distance to the second nearest mean, minus
       its squared distance to the nearest.
    3. The one most confident unlabelled sample takes the class of its nearest mean, for good.

    Stop after `rounds` rounds, or as soon as every sample has a label. Return all N labels, with
    -1 for samples still unlabelled. There are no ties.

    Notes: 10.2 (协同训练)

    >>> view1 = np.array([[0.0], [4.0], [5.0], [1.9], [2.2]])
    >>> view2 = np.array([[0.0], [4.0], [2.0], [1.0], [0.0]])
    >>> co_training(view1, view2, np.array([0, 1, -1, -1, -1]), 1)
    array([ 0,  1,  1, -1,  0])
    """
    raise NotImplementedError


def seeded_kmeans(
    X: np.ndarray, y: np.ndarray, keep_seeds: bool, max_rounds: int = 100
) -> tuple[np.ndarray, np.ndarray]:
    """Run k-means from a few labelled samples, the seeds.

    There is one cluster for each class, and centre c starts at the mean of the seeds of class c. A
    round first puts every sample in the cluster of its nearest centre; there are no ties. If
    keep_seeds is true, each seed goes to the cluster of its own class instead. Then every centre
    moves to the mean of its cluster, seeds included. An empty cluster keeps its centre.

    Stop when no centre moves, or after max_rounds ≥ 1 rounds. Return (labels, centres), of shapes
    (N,) and (M, d): the last round's clusters, and the centres after its move.

    Notes: 10.1.1 (半监督聚类, 种子k均值)

    >>> labels, centres = seeded_kmeans(np.array([[0.0], [9.0], [2.0]]), np.array([0, 1, -1]), True)
    >>> labels.tolist(), centres.tolist()
    ([0, 1, 0], [[1.0], [9.0]])
    """
    raise NotImplementedError


def cop_kmeans(
    X: np.ndarray,
    centres: np.ndarray,
    must_link: list[tuple[int, int]],
    cannot_link: list[tuple[int, int]],
    max_rounds: int = 100,
) -> tuple[np.ndarray, np.ndarray] | None:
    """Run k-means under must-link and cannot-link constraints.

    centres, of shape (K, d), is the start. A constraint is a pair of different row numbers of X,
    in either order. Use the pairs as listed, and infer no others from them.

    A round begins with no sample placed, and places the samples in the order given. Each goes to
    the nearest centre that is allowed; there are no ties. A cluster is not allowed if a must-link
    partner has been placed in another one in this round, or a cannot-link partner in that one. If
    no cluster is allowed, return None at once. When all are placed, every centre moves to the mean
    of its cluster. An empty cluster keeps its centre.

    Stop when no centre moves, or after max_rounds ≥ 1 rounds. Return (labels, centres), of shapes
    (N,) and (K, d): the last round's clusters, and the centres after its move.

    Notes: 10.1.1 (半监督聚类, 约束k均值)

    >>> X = np.array([[0.0], [1.0], [9.0]])
    >>> labels, centres = cop_kmeans(X, np.array([[0.0], [9.0]]), [], [(0, 1)])
    >>> labels.tolist(), centres.tolist()
    ([0, 1, 1], [[0.0], [5.0]])
    """
    raise NotImplementedError


def harmonic_label_propagation(W: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Propagate labels over a graph, holding the given ones fixed.

    W, of shape (N, N), holds symmetric non-negative edge weights and has a zero diagonal. Every
    node has a path to a labelled one, and all the nodes may be labelled. Return the scores F, of
    shape (N, M). A labelled node's row is 1 for its class and 0 elsewhere. An unlabelled node's
    row is the weighted mean of its neighbours' rows:

        F[i] = Σ_j W[i, j]·F[j] / Σ_j W[i, j]

    These linear equations have one solution. Repeated averaging tends to it, but can be slow.
    Scores are checked to within 1e-6.

    Notes: 10.2 (标签传播)

    >>> W = np.array([[0.0, 3.0, 0.0], [3.0, 0.0, 1.0], [0.0, 1.0, 0.0]])
    >>> harmonic_label_propagation(W, np.array([0, -1, 1]))[1].round(2)
    array([0.75, 0.25])
    """
    raise NotImplementedError


def label_spreading(W: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    """Spread labels over a graph, letting the given ones yield to their neighbours.

    W, of shape (N, N), holds symmetric non-negative edge weights and has a zero diagonal. With D_i
    the sum of row i, let S[i, j] = W[i, j] / √(D_i·D_j). A node with no edges has zeros in its row
    and column of S. Y, of shape (N, M), has a 1 at each labelled node's class and 0 elsewhere.
    For 0 ≤ alpha < 1, return the scores F, of shape (N, M), that solve

        F = alpha·S·F + (1 - alpha)·Y.

    Do not rescale the rows of F or reset the labelled ones. Scores are checked to within 1e-6.

    Notes: 10.2 (标签扩散)

    >>> label_spreading(np.array([[0.0, 2.0], [2.0, 0.0]]), np.array([0, -1]), 0.25).round(2)
    array([[0.8],
           [0.2]])
    """
    raise NotImplementedError


def s3vm_descent(
    X: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    b: float,
    C: float,
    C_unlabelled: float,
    rate: float,
    steps: int,
) -> tuple[np.ndarray, float]:
    """Push a boundary towards a gap in the data by subgradient descent.

    y is +1 or -1, or 0 for an unlabelled sample. With w of shape (d,) and f(x) = w·x + b, let

        J = ½‖w‖² + C·Σ_labelled max(0, 1 - y·f(x)) + C_unlabelled·Σ_unlabelled max(0, 1 - |f(x)|).

    Both are sums, not means. Start from the given w and b. Each step works out ∂J/∂w and ∂J/∂b at
    the current point, and then subtracts rate times each from w and b. At a kink a sample adds
    nothing to either: that is where y·f(x) = 1 if it is labelled, and where f(x) is -1, 0 or 1 if
    it is not. Return (w, b) after `steps` steps, which may be 0.

    Notes: 10.2 (半监督支持向量机)

    >>> X, y = np.array([[2.0], [-0.5]]), np.array([1, 0])
    >>> s3vm_descent(X, y, np.array([1.0]), 0.0, 1.0, 1.0, 0.5, 1)
    (array([0.75]), -0.5)
    """
    raise NotImplementedError


def partly_labelled_log_likelihood(
    X: np.ndarray, y: np.ndarray, priors: np.ndarray, means: np.ndarray, covs: np.ndarray
) -> float:
    """Score a Gaussian mixture on data of which only some are labelled.

    Class c has prior priors[c] > 0 and the Gaussian density with mean μ = means[c] and covariance
    Σ = covs[c]: N_c(x) = exp(-½(x - μ)ᵀΣ⁻¹(x - μ)) / √((2π)^d·det Σ). The shapes are (M,), (M, d)
    and (M, d, d). Return the sum over all the samples of

        ln(priors[y]·N_y(x))        for a sample with label y,
        ln Σ_c priors[c]·N_c(x)     for an unlabelled one.

    The result must be right even for a sample so far away that every density underflows.

    Notes: 10.2 (生成式方法, 高斯混合模型)

    >>> model = np.array([1.0]), np.array([[0.0]]), np.array([[[1.0]]])
    >>> X, y = np.array([[0.0], [1.0]]), np.array([0, -1])
    >>> round(partly_labelled_log_likelihood(X, y, *model), 4)
    -2.3379
    """
    raise NotImplementedError


def partly_labelled_em(
    X: np.ndarray,
    y: np.ndarray,
    priors: np.ndarray,
    means: np.ndarray,
    covs: np.ndarray,
    steps: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit a Gaussian mixture by EM when some samples have labels.

    Class c is one Gaussian, with density N_c. The start is priors, means and covs, of shapes (M,),
    (M, d) and (M, d, d). Return the same three after exactly `steps` ≥ 1 steps of this form:

    E. A labelled sample has responsibility r_c = 1 for its own class and 0 for the others. For an
       unlabelled one, r_c is proportional to priors[c]·N_c(x) and sums to 1 over the classes.
    M. With n_c = Σ r_c over all N samples, labelled or not:
       priors[c] = n_c / N,  means[c] = Σ r_c·x / n_c,
       covs[c] = Σ r_c·(x - means[c])(x - means[c])ᵀ / n_c, about the new mean.

    Add nothing to the covariances; they stay invertible. The responsibilities must be right even
    for a sample so far away that every density underflows.

    Notes: 10.2 (生成式方法, EM算法)

    >>> start = np.array([1.0]), np.array([[0.0]]), np.array([[[1.0]]])
    >>> partly_labelled_em(np.array([[1.0], [5.0]]), np.array([0, -1]), *start, 1)
    (array([1.]), array([[3.]]), array([[[4.]]]))
    """
    raise NotImplementedError


def transduce_digits(
    X: np.ndarray, y: np.ndarray, k: int, sigma: float, alpha: float
) -> np.ndarray:
    """Read a pile of real handwritten digits from one or two labelled examples of each.

    Each row of X holds an image's pixels. Use them as they are, with no rescaling.

    1. Build the graph W that knn_affinity_graph describes, with this k and sigma.
    2. Find the scores F that label_spreading describes, with this alpha, where 0 < alpha < 1.
    3. Give each unlabelled image the class with its largest score; there are no near ties. An
       image with no path to a labelled one scores 0 for every class, and keeps -1. Every other
       image has a score above 1e-6.

    A given label is kept, whatever its scores. Return all N labels.

    Notes: 10.1.1, 10.2 (直推式学习)

    >>> X = np.array([[0.0], [1.0], [5.0], [6.0], [20.0], [21.0]])
    >>> transduce_digits(X, np.array([0, -1, -1, 1, -1, -1]), 1, 2.0, 0.9)
    array([ 0,  0,  1,  1, -1, -1])
    """
    raise NotImplementedError
