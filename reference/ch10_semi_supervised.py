"""Chapter 10: Semi-supervised learning.

`X`, of shape `(N, d)`, contains both the labelled and the unlabelled samples, in any order. In `y`,
of shape `(N,)`, classes are indexed from 0 and -1 marks an unlabelled sample. Every class from 0 to
$M - 1$ has at least one labelled sample. Only the two S3VM exercises differ: there the classes are
+1 and -1, and 0 marks an unlabelled sample. Distances are Euclidean. The notes have only a heading
for these methods, so each docstring states the textbook form to use.
"""

import numpy as np

from grader import exercise


def _squared_distances(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return ((X[:, None] - centres) ** 2).sum(axis=2)


def _one_hot(y: np.ndarray) -> np.ndarray:
    """One column for each class. An unlabelled sample gets a row of zeros."""
    return (y[:, None] == np.arange(y.max() + 1)).astype(float)


def _class_means(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.array([X[y == c].mean(axis=0) for c in range(y.max() + 1)])


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@exercise(points=1)
def confident_pseudo_labels(y: np.ndarray, posteriors: np.ndarray, threshold: float) -> np.ndarray:
    """Use a classifier's confident predictions as pseudo-labels.

    Row $i$ of `posteriors`, of shape `(N, M)`, contains the class probabilities of sample $i$. An
    unlabelled sample is assigned its most probable class if that probability is at least
    `threshold`, and otherwise keeps -1. `threshold` is greater than 0.5. A given label never
    changes. Return all $N$ labels.

    Notes: 10.2 (伪标签)

    >>> posteriors = np.array([[0.1, 0.9], [0.2, 0.8], [0.05, 0.95], [0.6, 0.4]])
    >>> confident_pseudo_labels(np.array([0, 1, -1, -1]), posteriors, 0.9)
    array([ 0,  1,  1, -1])
    """
    adopt = (y == -1) & (posteriors.max(axis=1) >= threshold)
    return np.where(adopt, posteriors.argmax(axis=1), y)


@exercise(points=2)
def s3vm_objective(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float, C_unlabelled: float
) -> float:
    r"""Evaluate the objective of the semi-supervised support vector machine.

    `y` is +1 or -1, or 0 for an unlabelled sample. `w` has shape `(d,)`, $f(x) = w ⋅ x + b$, and
    $C_u$ is `C_unlabelled`. With $L$ the labelled samples and $U$ the unlabelled ones, return

    $$\frac{1}{2} ‖w‖^2 + C ∑_{i ∈ L} \max(0, 1-y_i f(x_i)) + C_u ∑_{i ∈ U} \max(0, 1-|f(x_i)|)$$

    The last sum penalises unlabelled samples inside the margin, so a boundary through a low-density
    region has a low cost. Both are sums, not means, and either may be empty.

    Notes: 10.2 (半监督支持向量机)

    >>> s3vm_objective(np.array([[2.0], [-0.25]]), np.array([1, 0]), np.array([1.0]), 0.0, 1.0, 2.0)
    2.0
    """
    f = X @ w + b
    hinge = np.maximum(0, 1 - y * f)[y != 0]
    hat = np.maximum(0, 1 - np.abs(f))[y == 0]
    return float(w @ w / 2 + C * hinge.sum() + C_unlabelled * hat.sum())


@exercise(points=2)
def knn_affinity_graph(X: np.ndarray, k: int, sigma: float) -> np.ndarray:
    r"""Build a weighted nearest-neighbour graph.

    `X` may contain integers. The neighbours of a sample are the `k` other samples nearest to it,
    where $1 ≤ k < N$, and any others at exactly the same distance as the $k$-th. A duplicate of a
    sample counts as another sample. Join $i$ and $j$ if either is a neighbour of the other. With
    $σ$ = `sigma`, return the symmetric `(N, N)` matrix that contains

    $$\exp\left( -\frac{‖x_i - x_j‖^2}{2σ^2} \right)$$

    for joined pairs, and 0 elsewhere and on the diagonal.

    Notes: 10.1.2, 10.2 (平滑假设, 近邻图)

    >>> knn_affinity_graph(np.array([[0.0], [1.0], [3.0]]), 1, 1.0).round(2)
    array([[0.  , 0.61, 0.  ],
           [0.61, 0.  , 0.14],
           [0.  , 0.14, 0.  ]])
    """
    squared = _squared_distances(X, X).astype(float)
    np.fill_diagonal(squared, np.inf)
    near = squared <= np.sort(squared, axis=1)[:, [k - 1]]
    return (near | near.T) * np.exp(-squared / (2 * sigma**2))


@exercise(points=3)
def self_training(X: np.ndarray, y: np.ndarray, threshold: float, max_rounds: int) -> np.ndarray:
    r"""Run self-training with a nearest-mean classifier.

    Each round computes the mean $m_c$ of the samples that currently have label $c$, given or
    assigned. The posterior has no prior, and sums to 1 over the classes:

    $$p(c \mid x) ∝ \exp\left( -\frac{1}{2} ‖x - m_c‖^2 \right)$$

    Then all the unlabelled samples whose largest posterior is at least `threshold` are assigned
    that class simultaneously. `threshold` is greater than 0.5. No label, given or assigned, ever
    changes.

    Stop when a round assigns no label, or after `max_rounds` rounds. Return all $N$ labels, with -1
    for samples that are still unlabelled. A sample may be so far from every mean that all the
    exponentials underflow, and its posterior must still be correct.

    Notes: 10.2 (自训练)

    >>> self_training(np.array([[0.0], [4.0], [3.9], [2.0]]), np.array([0, 1, -1, -1]), 0.9, 5)
    array([ 0,  1,  1, -1])
    """
    labels = y.copy()
    for _ in range(max_rounds):
        p = _softmax(-_squared_distances(X, _class_means(X, labels)) / 2)
        sure = (labels == -1) & (p.max(axis=1) >= threshold)
        if not sure.any():
            break
        labels[sure] = p[sure].argmax(axis=1)
    return labels


@exercise(points=3)
def co_training(view1: np.ndarray, view2: np.ndarray, y: np.ndarray, rounds: int) -> np.ndarray:
    """Run co-training on two views of the same samples.

    The views have shapes `(N, d1)` and `(N, d2)` and share one set of labels, with $M ≥ 2$ classes.
    A round has a turn for `view1` followed by a turn for `view2`. A turn uses only the features of
    that view, and has three steps:

    - Compute the mean of each class from all the labels so far, including that of the previous
      turn.
    - Compute each unlabelled sample's confidence: its squared distance to the second nearest mean,
      minus its squared distance to the nearest.
    - Assign the single most confident unlabelled sample the class of its nearest mean, permanently.

    Stop after `rounds` rounds, or as soon as every sample has a label. Return all $N$ labels, with
    -1 for samples that are still unlabelled. There are no ties.

    Notes: 10.2 (协同训练)

    >>> view1 = np.array([[0.0], [4.0], [5.0], [1.9], [2.2]])
    >>> view2 = np.array([[0.0], [4.0], [2.0], [1.0], [0.0]])
    >>> co_training(view1, view2, np.array([0, 1, -1, -1, -1]), 1)
    array([ 0,  1,  1, -1,  0])
    """
    labels = y.copy()
    for view in [view1, view2] * rounds:
        pool = np.flatnonzero(labels == -1)
        if len(pool) == 0:
            break
        distances = _squared_distances(view[pool], _class_means(view, labels))
        ranked = np.sort(distances, axis=1)
        chosen = (ranked[:, 1] - ranked[:, 0]).argmax()
        labels[pool[chosen]] = distances[chosen].argmin()
    return labels


@exercise(points=3)
def seeded_kmeans(
    X: np.ndarray, y: np.ndarray, keep_seeds: bool, max_rounds: int = 100
) -> tuple[np.ndarray, np.ndarray]:
    """Run k-means from a few labelled samples, the seeds.

    `X` may contain integers. There is one cluster for each class, and centre $c$ starts at the mean
    of the seeds of class $c$. A round first assigns every sample to the cluster of its nearest
    centre; there are no ties. If `keep_seeds` is true, each seed is assigned to the cluster of its
    own class instead. Then every centre moves to the mean of its cluster, including the seeds. An
    empty cluster keeps its centre.

    Stop when no centre moves, or after `max_rounds` rounds, where `max_rounds` is at least 1.
    Return `(labels, centres)`, of shapes `(N,)` and `(M, d)`: the assignment of the last round, and
    the centres after its update.

    Notes: 10.1.1 (半监督聚类, 种子k均值)

    >>> labels, centres = seeded_kmeans(np.array([[0.0], [9.0], [2.0]]), np.array([0, 1, -1]), True)
    >>> labels.tolist(), centres.tolist()
    ([0, 1, 0], [[1.0], [9.0]])
    """
    centres = _class_means(X, y)
    for _ in range(max_rounds):
        labels = _squared_distances(X, centres).argmin(axis=1)
        if keep_seeds:
            labels = np.where(y == -1, labels, y)
        previous, centres = centres, _moved_centres(X, labels, centres)
        if (centres == previous).all():
            break
    return labels, centres


def _moved_centres(X: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> np.ndarray:
    moved = centres.astype(float)
    for cluster in np.unique(labels):
        moved[cluster] = X[labels == cluster].mean(axis=0)
    return moved


@exercise(points=4)
def cop_kmeans(
    X: np.ndarray,
    centres: np.ndarray,
    must_link: list[tuple[int, int]],
    cannot_link: list[tuple[int, int]],
    max_rounds: int = 100,
) -> tuple[np.ndarray, np.ndarray] | None:
    """Run k-means under must-link and cannot-link constraints.

    `centres`, of shape `(K, d)`, contains the initial centres. A constraint is a pair of different
    row indices of `X`, in either order. Use the pairs as listed, and infer no others from them.

    A round begins with no sample assigned, and assigns the samples in row order. Each is assigned
    to the nearest centre that is allowed; there are no ties. A cluster is not allowed if, in this
    round, a must-link partner has been assigned to another cluster, or a cannot-link partner to
    that cluster. If no cluster is allowed, return `None` immediately. When all samples are
    assigned, every centre moves to the mean of its cluster. An empty cluster keeps its centre.

    Stop when no centre moves, or after `max_rounds` rounds, where `max_rounds` is at least 1.
    Return `(labels, centres)`, of shapes `(N,)` and `(K, d)`: the assignment of the last round, and
    the centres after its update.

    Notes: 10.1.1 (半监督聚类, 约束k均值)

    >>> X = np.array([[0.0], [1.0], [9.0]])
    >>> labels, centres = cop_kmeans(X, np.array([[0.0], [9.0]]), [], [(0, 1)])
    >>> labels.tolist(), centres.tolist()
    ([0, 1, 1], [[0.0], [5.0]])
    """
    together, apart = _partners(must_link, len(X)), _partners(cannot_link, len(X))
    for _ in range(max_rounds):
        preferences = _squared_distances(X, centres).argsort(axis=1)
        labels = np.full(len(X), -1)
        for i, order in enumerate(preferences):
            required = {labels[j] for j in together[i]} - {-1}
            banned = {labels[j] for j in apart[i]}
            allowed = [c for c in order if required <= {c} and c not in banned]
            if not allowed:
                return None
            labels[i] = allowed[0]
        previous, centres = centres, _moved_centres(X, labels, centres)
        if (centres == previous).all():
            break
    return labels, centres


def _partners(pairs: list[tuple[int, int]], n: int) -> list[list[int]]:
    partners: list[list[int]] = [[] for _ in range(n)]
    for first, second in pairs:
        partners[first].append(second)
        partners[second].append(first)
    return partners


@exercise(points=3)
def harmonic_label_propagation(W: np.ndarray, y: np.ndarray) -> np.ndarray:
    r"""Propagate labels over a graph, keeping the given labels fixed.

    `W`, of shape `(N, N)`, contains symmetric non-negative edge weights and has a zero diagonal.
    Every node has a path to a labelled node, and all the nodes may be labelled. Return the scores
    `F`, of shape `(N, M)`. The row of a labelled node is 1 for its class and 0 elsewhere. The row
    $F_i$ of an unlabelled node is the weighted mean of its neighbours' rows:

    $$F_i = \frac{∑_j W_{ij} F_j}{∑_j W_{ij}}$$

    These linear equations have a unique solution. Repeated averaging converges to it, but can be
    slow. Scores are checked to within 1e-6.

    Notes: 10.2 (标签传播)

    >>> W = np.array([[0.0, 3.0, 0.0], [3.0, 0.0, 1.0], [0.0, 1.0, 0.0]])
    >>> harmonic_label_propagation(W, np.array([0, -1, 1]))[1].round(2)
    array([0.75, 0.25])
    """
    free = y == -1
    F = _one_hot(y)
    laplacian = np.diag(W.sum(axis=1)) - W
    F[free] = np.linalg.solve(laplacian[free][:, free], W[free] @ F)
    return F


@exercise(points=3)
def label_spreading(W: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    r"""Spread labels over a graph, allowing the neighbours to change the given labels.

    `W`, of shape `(N, N)`, contains symmetric non-negative edge weights and has a zero diagonal.
    With $D_i$ the sum of row $i$, let $S_{ij} = W_{ij} / \sqrt{D_i D_j}$. A node with no edges has
    zeros in its row and column of $S$. $Y$, of shape `(N, M)`, has a 1 at each labelled node's
    class and 0 elsewhere. For $α$ = `alpha`, with $0 ≤ α < 1$, return the scores `F`, of shape
    `(N, M)`, that solve

    $$F = α S F + (1 - α) Y$$

    Do not rescale the rows of `F` or reset the labelled ones. Scores are checked to within 1e-6.

    Notes: 10.2 (标签扩散)

    >>> label_spreading(np.array([[0.0, 2.0], [2.0, 0.0]]), np.array([0, -1]), 0.25).round(2)
    array([[0.8],
           [0.2]])
    """
    degrees = W.sum(axis=1)
    roots = np.sqrt(np.where(degrees > 0, degrees, np.inf))
    S = W / np.outer(roots, roots)
    return np.linalg.solve(np.eye(len(W)) - alpha * S, (1 - alpha) * _one_hot(y))


@exercise(points=3)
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
    r"""Move a boundary towards a low-density region by subgradient descent.

    `y` is +1 or -1, or 0 for an unlabelled sample. `w` has shape `(d,)`, $f(x) = w ⋅ x + b$, and
    $C_u$ is `C_unlabelled`. With $L$ the labelled samples and $U$ the unlabelled ones, the
    objective $J$ is

    $$\frac{1}{2} ‖w‖^2 + C ∑_{i ∈ L} \max(0, 1-y_i f(x_i)) + C_u ∑_{i ∈ U} \max(0, 1-|f(x_i)|)$$

    Both are sums, not means. Start from the given `w` and `b`. Each step computes $∂J/∂w$ and
    $∂J/∂b$ at the current point, and then subtracts `rate` times each from `w` and `b`. At a
    non-differentiable point, a sample contributes nothing to either derivative: that is where
    $y f(x) = 1$ if it is labelled, and where $f(x)$ is -1, 0 or 1 if it is not. Return `(w, b)`
    after `steps` steps, which may be 0.

    Notes: 10.2 (半监督支持向量机)

    >>> X, y = np.array([[2.0], [-0.5]]), np.array([1, 0])
    >>> s3vm_descent(X, y, np.array([1.0]), 0.0, 1.0, 1.0, 0.5, 1)
    (array([0.75]), -0.5)
    """
    costs = np.where(y == 0, C_unlabelled, C)
    for _ in range(steps):
        f = X @ w + b
        # The hat loss is the hinge loss for the side that the sample is on.
        sides = np.where(y == 0, np.sign(f), y)
        pull = costs * sides * (sides * f < 1)
        w, b = w - rate * (w - pull @ X), b + rate * pull.sum()
    return w, float(b)


def _log_joint(
    X: np.ndarray, priors: np.ndarray, means: np.ndarray, covs: np.ndarray
) -> np.ndarray:
    """ln(prior × density) for every sample and class, of shape (N, M)."""
    offsets = X[:, None] - means
    mahalanobis = np.einsum("nci,cij,ncj->nc", offsets, np.linalg.inv(covs), offsets)
    return np.log(priors) - (mahalanobis + np.linalg.slogdet(2 * np.pi * covs)[1]) / 2


@exercise(points=3)
def partly_labelled_log_likelihood(
    X: np.ndarray, y: np.ndarray, priors: np.ndarray, means: np.ndarray, covs: np.ndarray
) -> float:
    r"""Compute the log-likelihood of a Gaussian mixture on partly labelled data.

    Class $c$ has prior $P_c > 0$, mean $μ_c$ and covariance $Σ_c$, given by `priors[c]`, `means[c]`
    and `covs[c]`. The shapes of these arrays are `(M,)`, `(M, d)` and `(M, d, d)`. Its density is

    $$N_c(x) = \frac{\exp(-\frac{1}{2} (x-μ_c)^T Σ_c^{-1} (x-μ_c))}{\sqrt{(2π)^d \det Σ_c}}$$

    Return the sum over all the samples of:

    - $\ln(P_y N_y(x))$ for a sample with label $y$.
    - $\ln ∑_c P_c N_c(x)$ for an unlabelled sample.

    The result must be correct even for a sample so distant that every density underflows.

    Notes: 10.2 (生成式方法, 高斯混合模型)

    >>> model = np.array([1.0]), np.array([[0.0]]), np.array([[[1.0]]])
    >>> X, y = np.array([[0.0], [1.0]]), np.array([0, -1])
    >>> round(partly_labelled_log_likelihood(X, y, *model), 4)
    -2.3379
    """
    joint = _log_joint(X, priors, means, covs)
    known = y != -1
    labelled = joint[known, y[known]].sum()
    unlabelled = np.logaddexp.reduce(joint[~known], axis=1).sum()
    return float(labelled + unlabelled)


@exercise(points=4)
def partly_labelled_em(
    X: np.ndarray,
    y: np.ndarray,
    priors: np.ndarray,
    means: np.ndarray,
    covs: np.ndarray,
    steps: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    r"""Fit a Gaussian mixture by EM when some samples have labels.

    Class $c$ is one Gaussian, with prior $P_c$, mean $μ_c$, covariance $Σ_c$ and density $N_c$. The
    initial parameters are `priors`, `means` and `covs`, of shapes `(M,)`, `(M, d)` and `(M, d, d)`.
    Return the same three after exactly `steps` steps, where `steps` is at least 1. Each is an E
    step followed by an M step.

    E step: a labelled sample $i$ has responsibility $r_{ic} = 1$ for its own class and 0 for the
    others. For an unlabelled sample, $r_{ic}$ is proportional to $P_c N_c(x_i)$ and sums to 1 over
    the classes.

    M step: with sums over all $N$ samples, labelled or not, and with the new mean in $Σ_c$,

    $$n_c = ∑_i r_{ic}, \quad P_c = \frac{n_c}{N}, \quad μ_c = \frac{1}{n_c} ∑_i r_{ic} x_i$$

    $$Σ_c = \frac{1}{n_c} ∑_i r_{ic} (x_i - μ_c)(x_i - μ_c)^T$$

    Add nothing to the covariances; they remain invertible. The responsibilities must be correct
    even for a sample so distant that every density underflows.

    Notes: 10.2 (生成式方法, EM算法)

    >>> start = np.array([1.0]), np.array([[0.0]]), np.array([[[1.0]]])
    >>> partly_labelled_em(np.array([[1.0], [5.0]]), np.array([0, -1]), *start, 1)
    (array([1.]), array([[3.]]), array([[[4.]]]))
    """
    for _ in range(steps):
        r = _softmax(_log_joint(X, priors, means, covs))
        r[y != -1] = _one_hot(y)[y != -1]
        counts = r.sum(axis=0)
        priors = counts / len(X)
        means = r.T @ X / counts[:, None]
        centred = X[:, None] - means
        covs = np.einsum("nc,nci,ncj->cij", r, centred, centred) / counts[:, None, None]
    return priors, means, covs


@exercise(points=3)
def transduce_digits(
    X: np.ndarray, y: np.ndarray, k: int, sigma: float, alpha: float
) -> np.ndarray:
    """Classify real handwritten digits from one or two labelled examples of each class.

    Each row of `X` contains the pixels of an image. Use them with no rescaling, in three steps:

    - Build the graph `W` defined in `knn_affinity_graph`, with this `k` and `sigma`.
    - Compute the scores `F` defined in `label_spreading`, with this `alpha`, where `0 < alpha < 1`.
    - Assign each unlabelled image the class with its largest score; there are no near ties. An
      image with no path to a labelled one has score 0 for every class, and keeps -1. Every other
      image has a score greater than 1e-6.

    A given label is kept, whatever its scores. Return all $N$ labels.

    Notes: 10.1.1, 10.2 (直推式学习)

    >>> X = np.array([[0.0], [1.0], [5.0], [6.0], [20.0], [21.0]])
    >>> transduce_digits(X, np.array([0, -1, -1, 1, -1, -1]), 1, 2.0, 0.9)
    array([ 0,  0,  1,  1, -1, -1])
    """
    scores = label_spreading(knn_affinity_graph(X, k, sigma), y, alpha)
    guesses = np.where(scores.max(axis=1) > 0, scores.argmax(axis=1), -1)
    return np.where(y == -1, guesses, y)
