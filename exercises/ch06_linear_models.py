"""Chapter 6: Linear models for regression and classification.

Samples are rows. A design matrix `Phi` ($Φ$) has shape `(N, D)`, and its row $φ_i$ contains the
features of sample $i$. Use it unchanged: if the model has a bias, `Phi` already has a column of
ones. Classes are indexed from 0, so two-class labels are 0 and 1. Logarithms are natural.
"""

import numpy as np


def polynomial_design_matrix(x: np.ndarray, degree: int) -> np.ndarray:
    """Expand scalar inputs in the polynomial basis.

    `x` has shape `(N,)`, and `degree` is $m ≥ 0$. Return `Phi`, of shape `(N, degree + 1)`, whose
    row for the input $x$ is $(1, x, x^2, …, x^m)$. The first entry is 1 for $x = 0$ too.

    Notes: 6.2.2 (多项式基函数)

    >>> polynomial_design_matrix(np.array([2.0]), 3)
    array([[1., 2., 4., 8.]])
    """
    raise NotImplementedError


def centred_design_matrix(
    x: np.ndarray, centres: np.ndarray, width: float, kind: str
) -> np.ndarray:
    r"""Expand scalar inputs in Gaussian or sigmoid basis functions.

    `x` has shape `(N,)`, `centres` has shape `(K,)`, and `width` is $s > 0$. Return `Phi`, of shape
    `(N, K + 1)`. Column 0 is all ones. It is followed by one column for each centre $μ$, in the
    order given. The basis function depends on `kind`:

    - `"gaussian"`: $\exp(-(x - μ)^2 / (2 s^2))$
    - `"sigmoid"`: $σ((x - μ) / s)$, where $σ(a) = 1 / (1 + \exp(-a))$

    An input may be thousands of widths from a centre, on either side.

    Notes: 6.2.2 (非线性基函数)

    >>> centred_design_matrix(np.array([1.0]), np.array([1.0, 3.0]), 2.0, "sigmoid").round(3)
    array([[1.   , 0.5  , 0.269]])
    """
    raise NotImplementedError


def least_squares_weights(Phi: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Fit a linear model by least squares.

    `Phi` has shape `(N, D)` and `y` has shape `(N,)`. Return a `w` of shape `(D,)` that minimises

    $$J(w) = ∑_i (w^T φ_i - y_i)^2$$

    and so satisfies the normal equations $Φ^T Φ w = Φ^T y$.

    $Φ^T Φ$ may be singular, because the columns are linearly dependent or because $N < D$. Then it
    has no inverse and many $w$ are optimal. Any of them is accepted.

    Notes: 6.2.2 (广义线性回归的闭式解)
    The notes differ: their gradient of J applies φ to the weights. It applies to the sample.

    >>> least_squares_weights(np.array([[1.0, 0.0], [1.0, 1.0]]), np.array([1.0, 3.0])).round(3)
    array([1., 2.])
    """
    raise NotImplementedError


def lms_batch_descent(
    Phi: np.ndarray, y: np.ndarray, start: np.ndarray, rate: float, steps: int
) -> np.ndarray:
    """Reduce the sum of squared errors by batch gradient descent.

    `Phi` has shape `(N, D)`, `y` has shape `(N,)` and `start` has shape `(D,)`. `rate` is the
    learning rate $η$. From $w$ = `start`, make exactly `steps` updates, each of which changes all
    the weights simultaneously:

    $$w ← w - 2 η ∑_i (w^T φ_i - y_i) φ_i$$

    Return the final `w`, of shape `(D,)`, whether or not it has converged. `steps` may be 0.

    Notes: 6.2.1 (批梯度下降)

    >>> lms_batch_descent(np.ones((2, 1)), np.array([1.0, 3.0]), np.zeros(1), 0.125, 2)
    array([1.5])
    """
    raise NotImplementedError


def lms_stochastic_descent(
    Phi: np.ndarray, y: np.ndarray, start: np.ndarray, rate: float, order: list[int]
) -> np.ndarray:
    """Reduce the sum of squared errors one sample at a time.

    `Phi` has shape `(N, D)`, `y` has shape `(N,)` and `start` has shape `(D,)`. `rate` is the
    learning rate $η$. The list `order` contains the indices of the rows to visit: it may repeat
    some, omit some, or be empty. From $w$ = `start`, make one update for each index $i$ in `order`,
    changing all the weights simultaneously:

    $$w ← w - 2 η (w^T φ_i - y_i) φ_i$$

    Return the final `w`, of shape `(D,)`.

    Notes: 6.2.1 (随机梯度下降)
    The notes differ: they give w - 2αXᵀb as another form of this rule. That is the batch update.

    >>> lms_stochastic_descent(np.ones((2, 1)), np.array([1.0, 3.0]), np.zeros(1), 0.25, [1, 0])
    array([1.25])
    """
    raise NotImplementedError


def regression_log_likelihood(Phi: np.ndarray, y: np.ndarray, w: np.ndarray, beta: float) -> float:
    r"""Compute the log-likelihood of a linear model with Gaussian noise.

    `Phi` has shape `(N, D)`, `y` has shape `(N,)` and `w` has shape `(D,)`. The targets are
    independent, and $y_i$ is Gaussian with mean $w^T φ_i$ and variance $1/β$, where `beta` is the
    precision $β > 0$. Return

    $$\ln p(y) = \frac{N}{2} \ln β - \frac{N}{2} \ln 2π - \frac{β}{2} ∑_i (w^T φ_i - y_i)^2$$

    The result must remain accurate for a fit so poor that $p(y)$ underflows to 0.

    Notes: 6.2.3 (最大似然估计, 对数似然函数)

    >>> round(regression_log_likelihood(np.ones((1, 1)), np.array([3.0]), np.ones(1), 1.0), 3)
    -2.919
    """
    raise NotImplementedError


def ridge(Phi: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """Fit a linear model with a penalty on the squared norm of its weights.

    `Phi` has shape `(N, D)` and `y` has shape `(N,)`. Both may contain integers. `lam` is $λ$.
    Return the `w` of shape `(D,)` that minimises

    $$‖Φw - y‖^2 + λ ‖w‖^2$$

    Every weight is penalised, including the weight of a column of ones.

    With $λ > 0$ the solution is unique, even if $N < D$ or columns repeat. $λ$ may also be 0, and
    then the columns are linearly independent.

    Notes: 6.2.4 (正则项, 闭式解)

    >>> ridge(np.ones((2, 1)), np.array([1.0, 3.0]), 2.0)
    array([1.])
    """
    raise NotImplementedError


def map_regression(
    Phi: np.ndarray, y: np.ndarray, alpha: float, beta: float
) -> tuple[np.ndarray, np.ndarray]:
    r"""Find the most probable weights under a Gaussian prior, and their posterior covariance.

    `Phi` has shape `(N, D)` and `y` has shape `(N,)`. The prior of $w$ is Gaussian with mean 0 and
    covariance $I/α$, and the noise has variance $1/β$. The precisions `alpha` ($α$) and `beta`
    ($β$) are both positive, and $N$ may be less than $D$.

    $$\ln p(w | y) = -\frac{β}{2} ‖Φw - y‖^2 - \frac{α}{2} ‖w‖^2 + \text{constant}$$

    This posterior is Gaussian. Return `(w, cov)`: its mode, of shape `(D,)`, and its covariance
    $(α I + β Φ^T Φ)^{-1}$, of shape `(D, D)`.

    Notes: 6.2.4 (最大化后验概率)
    The notes differ: they write the log posterior as -βJ - λwᵀw. The form above is right, so the
    mode is the ridge solution with λ = alpha/beta.

    >>> map_regression(np.ones((1, 1)), np.array([4.0]), 1.0, 3.0)
    (array([3.]), array([[0.25]]))
    """
    raise NotImplementedError


def logistic_loss_and_gradient(
    Phi: np.ndarray, y: np.ndarray, w: np.ndarray
) -> tuple[float, np.ndarray]:
    r"""Compute the loss of logistic regression, and its gradient.

    `Phi` has shape `(N, D)`, `w` has shape `(D,)`, and `y`, of shape `(N,)`, contains 0 and 1. The
    model gives class 1 the probability $p_i = 1 / (1 + \exp(-w^T φ_i))$. Return `(loss, gradient)`,
    where

    $$\text{loss} = -∑_i [y_i \ln p_i + (1 - y_i) \ln(1 - p_i)]$$

    and `gradient`, of shape `(D,)`, contains its partial derivatives with respect to $w$. The loss
    is a sum, not a mean, and it is the negative of the log-likelihood that the notes differentiate.
    Both must remain accurate for scores $w^T φ_i$ in the thousands, where $p_i$ rounds to 0 or 1,
    so clipping $p_i$ is not sufficient.

    Notes: 6.3.1 (Logistic 回归)

    >>> loss, gradient = logistic_loss_and_gradient(np.array([[2.0]]), np.array([1]), np.zeros(1))
    >>> round(loss, 3), gradient
    (0.693, array([-1.]))
    """
    raise NotImplementedError


def fit_logistic_regression(Phi: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    r"""Train logistic regression with a penalty on the squared norm of its weights.

    `Phi` has shape `(N, D)`, `y`, of shape `(N,)`, contains 0 and 1, and `lam` is $λ > 0$. With
    $p_i = 1 / (1 + \exp(-w^T φ_i))$, return the `w` of shape `(D,)` that minimises

    $$E(w) = -∑_i [y_i \ln p_i + (1 - y_i) \ln(1 - p_i)] + \frac{λ}{2} ‖w‖^2$$

    Every weight is penalised, so the minimum is unique even if the classes are separable or only
    one occurs. Use any method. Each weight must be within 0.01 of its optimal value, which is
    guaranteed once $‖∇E‖ < 0.01 λ$.

    Gradient descent converges with the learning rate $1 / (λ + \frac{1}{4} ∑_i ‖φ_i‖^2)$. Newton's
    method from $w = 0$ needs far fewer steps. The Hessian of $E$ is

    $$λ I + ∑_i p_i (1 - p_i) φ_i φ_i^T$$

    Notes: 6.3.1 (使用最大似然估计求解 Logistic 回归)

    >>> fit_logistic_regression(np.array([[-1.0], [1.0]]), np.array([0, 1]), 0.5).round(2)
    array([1.04])
    """
    raise NotImplementedError


def softmax_regression_loss(
    Phi: np.ndarray, y: np.ndarray, W: np.ndarray
) -> tuple[float, np.ndarray]:
    r"""Compute the cross-entropy of softmax regression, and its gradient.

    `Phi` has shape `(N, D)`. `W` has shape `(M, D)`, and its row $w_k$ belongs to class $k$. `y`,
    of shape `(N,)`, contains classes from 0 to $M - 1$, but some may not occur. Sample $i$ has the
    class probabilities

    $$μ_{ik} = \frac{\exp(w_k^T φ_i)}{∑_j \exp(w_j^T φ_i)}$$

    Return `(loss, gradient)`, where

    $$\text{loss} = -∑_i \ln μ_{i, y_i}$$

    and `gradient`, of shape `(M, D)`, contains its partial derivatives with respect to `W`. The
    loss is a sum, not a mean. Both must remain accurate for scores in the thousands, even where
    $μ_{ik}$ underflows to 0 for $k = y_i$.

    Notes: 6.3.1 (多类 Logistic 回归, 交叉熵损失函数)
    The notes differ: their first softmax sums over the N samples where the classes are meant, and
    one form of their likelihood lacks the exponent that picks out each sample's own class.

    >>> loss, gradient = softmax_regression_loss(np.array([[2.0]]), np.array([0]), np.zeros((2, 1)))
    >>> round(loss, 3), gradient.tolist()
    (0.693, [[-1.0], [1.0]])
    """
    raise NotImplementedError


def gda_parameters(
    X: np.ndarray, y: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    r"""Fit Gaussian discriminant analysis (GDA) by maximum likelihood.

    `X` has shape `(N, d)` and may contain integers. `y`, of shape `(N,)`, contains both 0 and 1, in
    any order. Return `(prior1, mean0, mean1, cov)`: the fraction of samples in class 1, the class
    means $m_0$ and $m_1$, each of shape `(d,)`, and the shared covariance $C$, of shape `(d, d)`:

    $$C = \frac{1}{N} ∑_i (x_i - m_{y_i})(x_i - m_{y_i})^T$$

    These shapes also apply to a single feature, and a class may have a single sample.

    Notes: 6.3.2 (高斯判别分析)

    >>> gda_parameters(np.array([[0.0], [2.0], [1.0], [7.0]]), np.array([0, 0, 0, 1]))
    (0.25, array([1.]), array([7.]), array([[0.5]]))
    """
    raise NotImplementedError


def gaussian_log_odds(
    prior1: float, mean0: np.ndarray, mean1: np.ndarray, cov0: np.ndarray, cov1: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    r"""Determine when two Gaussian classes have the posterior of logistic regression.

    Class 1 has the prior `prior1`, strictly between 0 and 1, and class 0 has the prior
    `1 - prior1`. The means have shape `(d,)`, and the covariances have shape `(d, d)` and are
    positive definite. A class $y$ with mean $m$ and covariance $C$ has

    $$\ln p(x | y) = -\frac{1}{2} [(x - m)^T C^{-1} (x - m) + \ln \det C + d \ln 2π]$$

    Derive and return `(Q, w, b)`, with `Q` of shape `(d, d)` and `w` of shape `(d,)`, such that for
    all $x$

    $$\ln P(y = 1 | x) - \ln P(y = 0 | x) = x^T Q x + w^T x + b$$

    The posterior is logistic in $x$ exactly when the quadratic term is zero. $Q$ is usually chosen
    to be symmetric, but any $Q$ with the same $x^T Q x$ is accepted.

    Notes: 6.3.2 and homework 1 to 3 (GDA 与 LR 的区别)
    The notes differ: homework 1 expands ln(P0/P1), so its signs are the opposite of these.
    Homework 2 loses the squared terms that unequal variances leave, and its slope has the wrong
    sign. Homework 3 counts the prior twice and wrongly says its posterior is not logistic.

    >>> gaussian_log_odds(0.5, np.array([0.0]), np.array([2.0]), np.eye(1), np.eye(1))
    (array([[0.]]), array([2.]), -2.0)
    """
    raise NotImplementedError


def bernoulli_naive_bayes(
    X: np.ndarray, y: np.ndarray, queries: np.ndarray, alpha: float = 1.0
) -> np.ndarray:
    r"""Train a naive Bayes classifier on binary features and apply it.

    `X`, of shape `(N, d)`, and `queries`, of shape `(Q, d)`, contain 0 and 1. `y`, of shape `(N,)`,
    contains each class from 0 to $M - 1$ at least once, in any order. Class $k$ has $N_k$ samples,
    and feature $j$ is 1 in $n_{kj}$ of them. `alpha` is $α > 0$, which smooths the conditional
    probabilities but not the prior:

    $$P(k) = \frac{N_k}{N}, \quad P(x_j = 1 | k) = \frac{n_{kj} + α}{N_k + 2α}$$

    Return the `(Q, M)` posteriors $P(k | x) ∝ P(k) ∏_j P(x_j | k)$, each row summing to 1. The
    product is over every feature, including those that are 0 in the query. The posteriors must
    remain accurate with thousands of features, where the product underflows to 0 for every class.

    Notes: 6.3.3 (朴素贝叶斯, Laplace 平滑)
    The notes differ: their log-likelihood adds ln p(y) once for each feature, not once for each
    sample, and 6.1.2 divides p(x, y) by p(y) where p(x) is meant.

    >>> bernoulli_naive_bayes(np.array([[0], [1]]), np.array([0, 1]), np.array([[1]])).round(3)
    array([[0.333, 0.667]])
    """
    raise NotImplementedError


def categorical_naive_bayes(
    X: np.ndarray, y: np.ndarray, queries: np.ndarray, n_values: np.ndarray, alpha: float = 1.0
) -> np.ndarray:
    r"""Train a naive Bayes classifier on categorical features and apply it.

    `X`, of shape `(N, d)`, and `queries`, of shape `(Q, d)`, contain integer codes. `n_values` has
    shape `(d,)` and contains the $S_j$: feature $j$ takes the codes 0 to $S_j - 1$, though some may
    never occur in `X`. `y`, of shape `(N,)`, contains each class from 0 to $M - 1$ at least once,
    in any order. Class $k$ has $N_k$ samples, and feature $j$ equals $v$ in $n_{kjv}$ of them.
    `alpha` is $α$, which smooths the conditional probabilities but not the prior:

    $$P(k) = \frac{N_k}{N}, \quad P(x_j = v | k) = \frac{n_{kjv} + α}{N_k + α S_j}$$

    Return the `(Q, M)` posteriors $P(k | x) ∝ P(k) ∏_j P(x_j | k)$, each row summing to 1. `alpha`
    may be 0. A posterior can then be 0, but every query has a positive probability in at least one
    class.

    Notes: 6.3.3 and homework 4 (朴素贝叶斯, Laplace 平滑)
    The notes differ: their homework 4 fits normal densities to the codes, but codes are only
    names and must be counted. For its query with the categories "1" and "N" (codes 0 and 3), the
    densities favour class 0 (their label +1). Counting, with alpha = 1, favours class 1 (their -1).

    >>> X, y = np.array([[0], [1], [1]]), np.array([0, 1, 1])
    >>> categorical_naive_bayes(X, y, np.array([[2]]), np.array([3])).round(3)
    array([[0.385, 0.615]])
    """
    raise NotImplementedError


def softmax_wine_classifier(
    X: np.ndarray, y: np.ndarray, queries: np.ndarray, rate: float, steps: int
) -> np.ndarray:
    r"""Train softmax regression on real wines, and predict the cultivar of new ones.

    `X` has shape `(N, d)` and `queries` has shape `(Q, d)`. `y`, of shape `(N,)`, contains each
    class from 0 to $M - 1$ at least once, in any order. `rate` is the learning rate $η$.

    The features have very different scales, so first standardise them. From each feature subtract
    its mean in `X`, then divide by its standard deviation in `X` (divisor $N$; it is never 0). The
    queries use the same mean and standard deviation, those of `X`. A sample's $φ$ is a 1 followed
    by its $d$ standardised features.

    Initialise the weights of each class $k$ to $w_k = 0$, and let

    $$μ_k(φ) = \frac{\exp(w_k^T φ)}{∑_j \exp(w_j^T φ)}$$

    Make exactly `steps` ≥ 0 updates of all the classes simultaneously, with $t_{ik} = 1$ if
    $y_i = k$ and 0 otherwise:

    $$w_k ← w_k - \frac{η}{N} ∑_i (μ_k(φ_i) - t_{ik}) φ_i$$

    Return the `(Q, M)` probabilities $μ_k$ of the queries. They must remain accurate for an
    outlying query whose scores are in the thousands.

    Notes: 6.3.1 (多类 Logistic 回归)

    >>> X, y = np.array([[10.0], [30.0]]), np.array([0, 1])
    >>> softmax_wine_classifier(X, y, np.array([[40.0]]), 1.0, 1).round(3)
    array([[0.119, 0.881]])
    """
    raise NotImplementedError
