"""Chapter 2: Bayes decisions.

Samples are rows: X has shape (N, d). The M classes count from 0, so ω1 of the notes is class 0.
Logarithms are natural. Maximum-likelihood variances and covariances divide by N.
"""

import numpy as np


def bayes_posterior(likelihoods: np.ndarray, priors: np.ndarray) -> tuple[np.ndarray, float]:
    """Turn the priors into posteriors after one observation x.

    likelihoods[i] is p(x|i) and priors[i] is P(i). Both have shape (M,). Return
    (posterior, evidence): the evidence is p(x) = Σ_i p(x|i) P(i), and the posterior, of shape
    (M,), is P(i|x) = p(x|i) P(i) / p(x).

    Likelihoods may be densities, so they can be above 1 or tiny. Some may be 0, but p(x) > 0.

    Notes: 2.1.1 (后验概率, 全概率)

    >>> bayes_posterior(np.array([0.75, 0.25]), np.array([0.5, 0.5]))
    (array([0.75, 0.25]), 0.5)
    """
    raise NotImplementedError


def likelihood_ratio_rule(likelihoods: np.ndarray, priors: np.ndarray) -> tuple[float, float, int]:
    """Decide between two classes by comparing the likelihood ratio with a threshold.

    likelihoods is (p(x|0), p(x|1)) and priors is (P(0), P(1)). All four are positive. Return
    (ratio, threshold, decision), where ratio = p(x|0) / p(x|1) and threshold = P(1) / P(0).
    The decision is 0 if the ratio is above the threshold, and 1 otherwise, so a tie gives 1.

    Notes: 2.1.1 (似然比, 判决阈值)

    >>> likelihood_ratio_rule(np.array([0.5, 0.25]), np.array([0.25, 0.75]))
    (2.0, 3.0, 1)
    """
    raise NotImplementedError


def min_risk_decision(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> int:
    """Choose the class of least conditional risk.

    likelihoods[i] is p(x|i) and priors[i] is P(i). Both have shape (M,). loss has shape (M, M):
    loss[i, j] is the cost of deciding j when i is true. It need not be symmetric, and its
    diagonal need not be 0: a negative entry is a reward. Return the j that minimises
    r_j = Σ_i loss[i, j] p(x|i) P(i). Any of several tied classes is accepted.

    Notes: 2.1.2 (贝叶斯最小风险判别)
    The notes differ: for the 0-1 loss they test d_i > r_j, where d_i = p(x|i) P(i). The right
    test is d_i > d_j for every other j, since r_j = p(x) - d_j.

    >>> loss = np.array([[0.0, 1.0], [5.0, 0.0]])
    >>> min_risk_decision(np.array([0.6, 0.3]), np.array([0.5, 0.5]), loss)
    1
    """
    raise NotImplementedError


def gaussian_mle(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Estimate a Gaussian's mean and covariance by maximum likelihood.

    X has shape (N, d) and may hold integers. Return (mean, cov), of shapes (d,) and (d, d),
    where mean = (1/N) Σ x and cov = (1/N) Σ (x - mean)(x - mean)ᵀ. The shapes hold for a single
    feature too. A single sample has a covariance of zeros.

    Notes: 2.3.1 (均值向量和协方差矩阵的参数估计)

    >>> gaussian_mle(np.array([[0.0], [2.0]]))
    (array([1.]), array([[1.]]))
    """
    raise NotImplementedError


def running_mean_cov(
    mean: np.ndarray, cov: np.ndarray, n: int, x: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Update a mean and a covariance with one more sample, without the earlier ones.

    mean, of shape (d,), and cov, of shape (d, d), describe the first n ≥ 1 samples, with divisor
    n. So cov is all zeros when n is 1. x, of shape (d,), is the next sample. Return
    (new_mean, new_cov) of all n + 1 samples, with divisor n + 1:

        new_mean = (n mean + x) / (n + 1)
        new_cov = (n cov + n mean meanᵀ + x xᵀ) / (n + 1) - new_mean new_meanᵀ

    Notes: 2.3.2 (迭代运算)

    >>> running_mean_cov(np.array([1.0]), np.array([[0.0]]), 1, np.array([5.0]))
    (array([3.]), array([[4.]]))
    """
    raise NotImplementedError


def bayesian_mean_posterior(
    samples: np.ndarray, var: float, theta0: float, var0: float
) -> tuple[float, float]:
    """Learn the mean θ of a one-dimensional Gaussian whose variance is known.

    samples has shape (N,) and is drawn from a Gaussian of mean θ and variance var. The prior of θ
    is Gaussian, with mean theta0 and variance var0. Both variances are positive. Return
    (theta_N, var_N), the mean and variance of the posterior. With m the mean of the samples,

        theta_N = (N var0 m + var theta0) / (N var0 + var)
        var_N = var0 var / (N var0 + var)

    With no samples, the posterior is the prior.

    Notes: 2.3.4 (贝叶斯学习)
    The notes differ: their second term of θ_N lacks the factor θ0, their densities divide by σ²
    inside the square where σ is meant, and they print 1/σ² for 1/σ_N².

    >>> bayesian_mean_posterior(np.array([4.0]), 1.0, 2.0, 1.0)
    (3.0, 0.5)
    """
    raise NotImplementedError


def gaussian_log_density(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    """Compute the log density of a multivariate Gaussian at each sample.

    X has shape (N, d), mean has shape (d,), and cov is (d, d) and positive definite. Return an
    array of shape (N,) that holds, for each row x,

        ln p(x) = -½ (x - mean)ᵀ cov⁻¹ (x - mean) - ½ ln det(cov) - (d/2) ln 2π

    The result must stay accurate for samples so far from the mean that p(x) rounds to 0.

    Notes: 2.2.1 (多变量正态密度函数)

    >>> gaussian_log_density(np.array([[0.0], [2.0]]), np.zeros(1), np.eye(1)).round(3)
    array([-0.919, -2.919])
    """
    raise NotImplementedError


def quadratic_discriminants(
    X: np.ndarray, means: np.ndarray, covs: np.ndarray, priors: np.ndarray
) -> np.ndarray:
    """Score every sample for every Gaussian class, each with its own covariance.

    X has shape (N, d), means (M, d), covs (M, d, d) and priors (M,). The covariances are positive
    definite and the priors are positive. Return an (N, M) array whose column i holds

        d_i(x) = ln P(i) - ½ ln det(C_i) - ½ (x - m_i)ᵀ C_i⁻¹ (x - m_i)

    The term -(d/2) ln 2π is the same for all classes and is left out. The scores must stay
    accurate for samples far from every mean. The Bayes classifier picks the largest in a row.

    Notes: 2.2.1 and 2.2.2 (正态分布模式的贝叶斯判别函数)

    >>> means, covs = np.array([[0.0], [2.0]]), np.array([[[1.0]], [[4.0]]])
    >>> quadratic_discriminants(np.array([[0.0]]), means, covs, np.array([0.5, 0.5])).round(3)
    array([[-0.693, -1.886]])
    """
    raise NotImplementedError


def linear_boundary(
    X1: np.ndarray, X2: np.ndarray, prior1: float = 0.5
) -> tuple[np.ndarray, float]:
    """Find the Bayes boundary between two Gaussian classes that share a covariance.

    X1, of shape (N1, d), holds the first class and X2, of shape (N2, d), the second. They may
    hold integers. The priors are prior1 and 1 - prior1, whatever the sizes, with 0 < prior1 < 1.
    Let m1 and m2 be the class means. A class's scatter is Σ (x - m)(x - m)ᵀ about its own mean,
    and the shared covariance is C = (scatter of X1 + scatter of X2) / (N1 + N2). C is invertible,
    even if one class has a single sample. Return (w, b), with w of shape (d,):

        w = C⁻¹ (m1 - m2)
        b = ln(prior1 / (1 - prior1)) - ½ m1ᵀ C⁻¹ m1 + ½ m2ᵀ C⁻¹ m2

    So w·x + b > 0 means the first class. Any positive multiple of (w, b) is accepted.

    Notes: 2.2.2 (判别界面)

    >>> linear_boundary(np.array([[0.0], [2.0]]), np.array([[4.0], [6.0]]))
    (array([-4.]), 12.0)
    """
    raise NotImplementedError


def gaussian_naive_bayes(
    X: np.ndarray, y: np.ndarray, queries: np.ndarray, extra_var: float = 0.0
) -> np.ndarray:
    """Train a Gaussian naive Bayes classifier and apply it to flowers, wines and digits.

    X has shape (N, d). y has shape (N,), in any order, and holds each class from 0 to M-1 at
    least once. Class i has N_i samples and the prior N_i / N. Within it the features are
    independent Gaussians: feature k has the class's mean m_ik and the variance
    v_ik = (1/N_i) Σ (x_k - m_ik)² + extra_var. Every v_ik is positive: extra_var is above 0
    whenever a feature is constant within a class.

    queries has shape (Q, d). Return the (Q, M) posteriors, each row summing to 1, where

        P(i|x) ∝ P(i) Π_k exp(-(x_k - m_ik)² / (2 v_ik)) / √(2π v_ik)

    They must stay accurate for a query so unusual that this product rounds to 0 for every class.

    Notes: 2.2.3 (朴素贝叶斯)

    >>> X, y = np.array([[0.0], [2.0], [4.0], [6.0]]), np.array([0, 0, 1, 1])
    >>> gaussian_naive_bayes(X, y, np.array([[2.5]])).round(3)
    array([[0.881, 0.119]])
    """
    raise NotImplementedError
