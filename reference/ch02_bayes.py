"""Chapter 2: Bayes decisions.

Samples are rows: `X` has shape `(N, d)`. The $M$ classes are indexed from 0, so $ω_1$ of the notes
is class 0. Logarithms are natural. Maximum-likelihood variances and covariances divide by $N$.
"""

import numpy as np

from grader import exercise


@exercise(points=1)
def bayes_posterior(likelihoods: np.ndarray, priors: np.ndarray) -> tuple[np.ndarray, float]:
    r"""Compute the posteriors from the priors after one observation x.

    `likelihoods[i]` is $p(x | i)$ and `priors[i]` is $P(i)$. Both have shape `(M,)`. Return
    `(posterior, evidence)`. The evidence is $p(x) = ∑_i p(x | i) P(i)$, and the posterior, of shape
    `(M,)`, is

    $$P(i | x) = \frac{p(x | i) P(i)}{p(x)}$$

    Likelihoods may be densities, so they can be greater than 1 or very small. Some may be 0, but
    $p(x) > 0$.

    Notes: 2.1.1 (后验概率, 全概率)

    >>> bayes_posterior(np.array([0.75, 0.25]), np.array([0.5, 0.5]))
    (array([0.75, 0.25]), 0.5)
    """
    joint = likelihoods * priors
    evidence = float(joint.sum())
    return joint / evidence, evidence


@exercise(points=1)
def likelihood_ratio_rule(likelihoods: np.ndarray, priors: np.ndarray) -> tuple[float, float, int]:
    r"""Decide between two classes by comparing the likelihood ratio with a threshold.

    `likelihoods` contains $p(x | 0)$ and $p(x | 1)$, and `priors` contains $P(0)$ and $P(1)$. All
    four are positive. Return `(ratio, threshold, decision)`, where

    $$\text{ratio} = \frac{p(x | 0)}{p(x | 1)}, \quad \text{threshold} = \frac{P(1)}{P(0)}$$

    The decision is 0 if the ratio is greater than the threshold, and 1 otherwise, so a tie gives 1.

    Notes: 2.1.1 (似然比, 判决阈值)

    >>> likelihood_ratio_rule(np.array([0.5, 0.25]), np.array([0.25, 0.75]))
    (2.0, 3.0, 1)
    """
    ratio = float(likelihoods[0] / likelihoods[1])
    threshold = float(priors[1] / priors[0])
    return ratio, threshold, 0 if ratio > threshold else 1


@exercise(points=2)
def min_risk_decision(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> int:
    """Choose the class of minimum conditional risk.

    `likelihoods[i]` is $p(x | i)$ and `priors[i]` is $P(i)$. Both have shape `(M,)`. `loss` has
    shape `(M, M)`: `loss[i, j]` is the loss $L_{ij}$ of deciding $j$ when the true class is $i$. It
    need not be symmetric, and its diagonal need not be 0: a negative entry is a reward. Return the
    $j$ that minimises

    $$r_j = ∑_i L_{ij} p(x | i) P(i)$$

    Any of several tied classes is accepted.

    Notes: 2.1.2 (贝叶斯最小风险判别)
    The notes differ: for the 0-1 loss they test d_i > r_j, where d_i = p(x|i) P(i). The right
    test is d_i > d_j for every other j, since r_j = p(x) - d_j.

    >>> loss = np.array([[0.0, 1.0], [5.0, 0.0]])
    >>> min_risk_decision(np.array([0.6, 0.3]), np.array([0.5, 0.5]), loss)
    1
    """
    joint = likelihoods * priors
    risks = joint @ loss
    return int(np.argmin(risks))


@exercise(points=2)
def gaussian_mle(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    r"""Estimate a Gaussian's mean and covariance by maximum likelihood.

    `X` has shape `(N, d)` and may contain integers. Return `(mean, cov)`: the mean $m$, of shape
    `(d,)`, and the covariance $C$, of shape `(d, d)`:

    $$m = \frac{1}{N} ∑_n x_n$$

    $$C = \frac{1}{N} ∑_n (x_n - m)(x_n - m)^T$$

    These shapes also apply to a single feature. A single sample has a zero covariance matrix.

    Notes: 2.3.1 (均值向量和协方差矩阵的参数估计)

    >>> gaussian_mle(np.array([[0.0], [2.0]]))
    (array([1.]), array([[1.]]))
    """
    mean = X.mean(axis=0)
    centred = X - mean
    return mean, centred.T @ centred / len(X)


@exercise(points=2)
def running_mean_cov(
    mean: np.ndarray, cov: np.ndarray, n: int, x: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    r"""Update a mean and a covariance with one more sample, without the earlier ones.

    `mean`, of shape `(d,)`, and `cov`, of shape `(d, d)`, are the mean $m_n$ and the covariance
    $C_n$ of the first $n ≥ 1$ samples, with divisor $n$. So `cov` is all zeros when $n = 1$. `x`,
    of shape `(d,)`, is the next sample. Return `(new_mean, new_cov)` of all $n + 1$ samples, with
    divisor $n + 1$:

    $$m_{n+1} = \frac{n m_n + x}{n + 1}$$

    $$C_{n+1} = \frac{n C_n + n m_n m_n^T + x x^T}{n + 1} - m_{n+1} m_{n+1}^T$$

    Notes: 2.3.2 (迭代运算)

    >>> running_mean_cov(np.array([1.0]), np.array([[0.0]]), 1, np.array([5.0]))
    (array([3.]), array([[4.]]))
    """
    # The same formulas in terms of x - mean, so that no large numbers have to cancel.
    step = x - mean
    new_mean = mean + step / (n + 1)
    new_cov = n / (n + 1) * (cov + np.outer(step, step) / (n + 1))
    return new_mean, new_cov


@exercise(points=2)
def bayesian_mean_posterior(
    samples: np.ndarray, var: float, theta0: float, var0: float
) -> tuple[float, float]:
    r"""Learn the mean θ of a one-dimensional Gaussian whose variance is known.

    `samples` has shape `(N,)` and is drawn from a Gaussian with mean $θ$ and variance $σ^2$
    (`var`). The prior of $θ$ is Gaussian, with mean $θ_0$ (`theta0`) and variance $σ_0^2$ (`var0`).
    Both variances are positive. Return `(theta_N, var_N)`, the mean $θ_N$ and the variance $σ_N^2$
    of the posterior. With $m$ the sample mean,

    $$θ_N = \frac{N σ_0^2 m + σ^2 θ_0}{N σ_0^2 + σ^2}$$

    $$σ_N^2 = \frac{σ_0^2 σ^2}{N σ_0^2 + σ^2}$$

    With no samples, the posterior is the prior.

    Notes: 2.3.4 (贝叶斯学习)
    The notes differ: their second term of θ_N lacks the factor θ0, their densities divide by σ²
    inside the square where σ is meant, and they print 1/σ² for 1/σ_N².

    >>> bayesian_mean_posterior(np.array([4.0]), 1.0, 2.0, 1.0)
    (3.0, 0.5)
    """
    divisor = len(samples) * var0 + var
    theta = (var0 * samples.sum() + var * theta0) / divisor
    return float(theta), var0 * var / divisor


@exercise(points=2)
def gaussian_log_density(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    r"""Compute the log density of a multivariate Gaussian at each sample.

    `X` has shape `(N, d)`. `mean` is $m$, of shape `(d,)`, and `cov` is $C$, of shape `(d, d)` and
    positive definite. Return an array of shape `(N,)` that contains, for each row $x$,

    $$\ln p(x) = -\frac{1}{2} [(x - m)^T C^{-1} (x - m) + \ln \det C + d \ln 2π]$$

    The result must remain accurate for samples so far from the mean that $p(x)$ underflows to 0.

    Notes: 2.2.1 (多变量正态密度函数)

    >>> gaussian_log_density(np.array([[0.0], [2.0]]), np.zeros(1), np.eye(1)).round(3)
    array([-0.919, -2.919])
    """
    offsets = X - mean
    distances = np.sum(offsets * np.linalg.solve(cov, offsets.T).T, axis=1)
    log_det = np.linalg.slogdet(cov).logabsdet
    return -0.5 * (distances + log_det + len(mean) * np.log(2 * np.pi))


@exercise(points=2)
def quadratic_discriminants(
    X: np.ndarray, means: np.ndarray, covs: np.ndarray, priors: np.ndarray
) -> np.ndarray:
    r"""Score every sample for every Gaussian class, each with its own covariance.

    `X` has shape `(N, d)`, `means` has shape `(M, d)`, `covs` has shape `(M, d, d)` and `priors`
    has shape `(M,)`. Class $i$ has a mean $m_i$, a positive definite covariance $C_i$ and a
    positive prior $P(i)$. Return an `(N, M)` array whose column $i$ contains

    $$d_i(x) = \ln P(i) - \frac{1}{2} \ln \det C_i - \frac{1}{2} (x - m_i)^T C_i^{-1} (x - m_i)$$

    The term $-(d/2) \ln 2π$ is the same for all classes and is omitted. The scores must remain
    accurate for samples far from every mean. The Bayes classifier chooses the largest score in a
    row.

    Notes: 2.2.1 and 2.2.2 (正态分布模式的贝叶斯判别函数)

    >>> means, covs = np.array([[0.0], [2.0]]), np.array([[[1.0]], [[4.0]]])
    >>> quadratic_discriminants(np.array([[0.0]]), means, covs, np.array([0.5, 0.5])).round(3)
    array([[-0.693, -1.886]])
    """
    offsets = X[:, None, :] - means
    distances = np.einsum("nij,ijk,nik->ni", offsets, np.linalg.inv(covs), offsets)
    log_dets = np.linalg.slogdet(covs).logabsdet
    return np.log(priors) - 0.5 * log_dets - 0.5 * distances


@exercise(points=3, same="hyperplane")
def linear_boundary(
    X1: np.ndarray, X2: np.ndarray, prior1: float = 0.5
) -> tuple[np.ndarray, float]:
    r"""Find the Bayes boundary between two Gaussian classes that share a covariance.

    `X1`, of shape `(N1, d)`, contains the first class and `X2`, of shape `(N2, d)`, the second.
    They may contain integers. The priors are $P_1$ (`prior1`) and $1 - P_1$, regardless of the
    class sizes, with $0 < P_1 < 1$.

    Let $m_1$ and $m_2$ be the class means. The scatter matrix of class $i$ is
    $S_i = ∑ (x - m_i)(x - m_i)^T$ over its samples, and the shared covariance is
    $C = (S_1 + S_2) / (N_1 + N_2)$. $C$ is invertible, even if one class has a single sample.
    Return `(w, b)`, with `w` of shape `(d,)`:

    $$w = C^{-1} (m_1 - m_2)$$

    $$b = \ln \frac{P_1}{1 - P_1} - \frac{1}{2} m_1^T C^{-1} m_1 + \frac{1}{2} m_2^T C^{-1} m_2$$

    So $w^T x + b > 0$ means the first class. Any positive multiple of `(w, b)` is accepted.

    Notes: 2.2.2 (判别界面)

    >>> linear_boundary(np.array([[0.0], [2.0]]), np.array([[4.0], [6.0]]))
    (array([-4.]), 12.0)
    """
    m1, m2 = X1.mean(axis=0), X2.mean(axis=0)
    residuals = np.vstack([X1 - m1, X2 - m2])
    shared = residuals.T @ residuals / len(residuals)
    w = np.linalg.solve(shared, m1 - m2)
    log_odds = np.log(prior1 / (1 - prior1))
    return w, float(log_odds - w @ (m1 + m2) / 2)


@exercise(points=4)
def gaussian_naive_bayes(
    X: np.ndarray, y: np.ndarray, queries: np.ndarray, extra_var: float = 0.0
) -> np.ndarray:
    r"""Train a Gaussian naive Bayes classifier and apply it to flowers, wines and digits.

    `X` has shape `(N, d)`. `y` has shape `(N,)`, in any order, and contains each class from 0 to
    $M - 1$ at least once. Class $i$ has $N_i$ samples and the prior $P(i) = N_i / N$. Within a
    class the features are independent Gaussians. Feature $k$ has the class mean $m_{ik}$ and the
    variance

    $$v_{ik} = \frac{1}{N_i} ∑_{x ∈ \text{class } i} (x_k - m_{ik})^2 + ε$$

    where $ε$ is `extra_var`. Every $v_{ik}$ is positive: `extra_var` is greater than 0 whenever a
    feature is constant within a class.

    `queries` has shape `(Q, d)`. Return the `(Q, M)` posteriors, each row summing to 1, where

    $$P(i | x) ∝ P(i) ∏_k \frac{1}{\sqrt{2π v_{ik}}} \exp(-(x_k - m_{ik})^2 / (2 v_{ik}))$$

    They must remain accurate for an outlying query, where this product underflows to 0 for every
    class.

    Notes: 2.2.3 (朴素贝叶斯)

    >>> X, y = np.array([[0.0], [2.0], [4.0], [6.0]]), np.array([0, 0, 1, 1])
    >>> gaussian_naive_bayes(X, y, np.array([[2.5]])).round(3)
    array([[0.881, 0.119]])
    """
    classes = [X[y == label] for label in np.unique(y)]
    centres = np.array([members.mean(axis=0) for members in classes])
    variances = np.array([members.var(axis=0) for members in classes]) + extra_var
    terms = (queries[:, None, :] - centres) ** 2 / variances + np.log(variances)
    scores = np.log(np.bincount(y)) - 0.5 * terms.sum(axis=2)
    # Factors common to a row cancel, so make its largest weight 1 before anything can underflow.
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
