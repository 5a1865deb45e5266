"""Chapter 13: Deep learning.

Samples are rows: `X` has shape `(N, d)`, and a layer with $k$ units has weights `W` of shape
`(d, k)`. Images have shape `(N, C, rows, cols)`, with $C$ channels. A backward pass is given the
gradient of some loss $L$ with respect to a layer's output, and returns the gradients with respect
to its inputs. `dZ` means $∂L/∂Z$ and has the shape of `Z`. Backward passes are checked against
finite differences, to a relative tolerance of 1e-4. In formulas, $AB$ is a matrix product and
$A ⊙ B$ is an elementwise product.
"""

from collections.abc import Callable

import numpy as np


def dense_forward(X: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Apply a fully connected layer, without an activation.

    `X` has shape `(N, d)`, `W` has shape `(d, k)` and `b` has shape `(k,)`. Return `Z` of shape
    `(N, k)`, where

    $$Z_{nj} = ∑_i X_{ni} W_{ij} + b_j$$

    Notes: 13.1 (人工神经网络, 全连接层)

    >>> dense_forward(np.array([[1.0, 2.0]]), np.array([[3.0], [4.0]]), np.array([0.5]))
    array([[11.5]])
    """
    raise NotImplementedError


def activation_forward(Z: np.ndarray, kind: str) -> np.ndarray:
    r"""Apply an activation function to every entry of `Z`.

    `Z` has any shape, and the result has the same shape. `kind` is one of:

    - `"sigmoid"`: $1 / (1 + e^{-z})$.
    - `"tanh"`: $(e^z - e^{-z}) / (e^z + e^{-z})$.
    - `"relu"`: $\max(z, 0)$.

    Entries can be as large as ±1000, and the result must still be finite.

    Notes: 13.1 (激活函数)

    >>> activation_forward(np.array([-2.0, 3.0]), "relu")
    array([0., 3.])
    """
    raise NotImplementedError


def inverted_dropout(
    X: np.ndarray, draws: np.ndarray, p: float, training: bool = True
) -> np.ndarray:
    """Drop entries of `X` with probability `p`, and preserve the expected value of each.

    `draws` has the shape of `X` and contains uniform random numbers from $[0, 1)$, and $0 ≤ p < 1$.
    If `training` is true, an entry becomes 0 if its draw is strictly less than `p`, and every other
    entry is divided by $1 - p$. Otherwise, return the values of `X` unchanged.

    Notes: 13.7 (随机失活)

    >>> inverted_dropout(np.array([[3.0, 3.0]]), np.array([[0.1, 0.9]]), 0.25)
    array([[0., 4.]])
    """
    raise NotImplementedError


def initial_layer_weights(fan_in: int, fan_out: int, scheme: str, seed: int) -> np.ndarray:
    """Draw initial weights that keep the variance of the signal stable across layers.

    Return an array of shape `(fan_in, fan_out)` of independent Gaussian draws with mean 0. Their
    variance depends on `scheme`:

    - `"xavier"`: `2 / (fan_in + fan_out)`, which suits tanh.
    - `"he"`: `2 / fan_in`, which suits relu.

    Create your generator with `np.random.default_rng(seed)`. The same seed must give the same
    weights, and a different seed different weights. The cases check only the statistics of several
    thousand draws, and allow a relative error of 8% in the standard deviation.

    Notes: 13.7 (权重初始化)

    >>> round(float(initial_layer_weights(200, 300, "he", seed=0).std()), 2)
    0.1
    """
    raise NotImplementedError


def momentum_step(
    w: np.ndarray, gradient: np.ndarray, velocity: np.ndarray, rate: float, momentum: float
) -> tuple[np.ndarray, np.ndarray]:
    """Take one step of gradient descent with momentum.

    The three arrays have the same shape, which is arbitrary. Write $g$ for `gradient`, $v$ for
    `velocity`, $η$ for `rate` and $μ$ for `momentum`. Return `(new_w, new_velocity)`, which are
    $w'$ and $v'$:

    $$v' = μ v - η g$$

    $$w' = w + v'$$

    Notes: 13.7 (动量法)

    >>> momentum_step(np.array([5.0]), np.array([4.0]), np.array([-2.0]), 0.25, 0.5)
    (array([3.]), array([-2.]))
    """
    raise NotImplementedError


def adam_step(
    w: np.ndarray,
    gradient: np.ndarray,
    m: np.ndarray,
    v: np.ndarray,
    t: int,
    rate: float = 0.001,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    r"""Take step number `t` of Adam, where the first step has $t = 1$.

    The four arrays have the same shape, which is arbitrary. Write $g$ for `gradient`, $η$ for
    `rate`, $β_1$ and $β_2$ for `beta1` and `beta2`, and $ε$ for `eps`. Elementwise,

    $$m' = β_1 m + (1 - β_1) g, \quad \hat{m} = \frac{m'}{1 - β_1^t}$$

    $$v' = β_2 v + (1 - β_2) g^2, \quad \hat{v} = \frac{v'}{1 - β_2^t}$$

    $$w' = w - η \frac{\hat{m}}{\sqrt{\hat{v}} + ε}$$

    `eps` is outside the square root, and matters when the gradient is tiny or zero. Return
    `(new_w, new_m, new_v)`, which are $w'$, $m'$ and $v'$.

    Notes: 13.7 (自适应矩估计)

    >>> w, m, v = adam_step(np.ones(1), np.array([5.0]), np.zeros(1), np.zeros(1), 1, rate=0.1)
    >>> w.round(6), m.round(6), v.round(6)
    (array([0.9]), array([0.5]), array([0.025]))
    """
    raise NotImplementedError


def central_difference_gradient(f: Callable, x: np.ndarray, h: float = 1e-5) -> np.ndarray:
    r"""Estimate the gradient of `f` at `x` by central differences.

    `x` has any shape, and may contain integers. `f` takes one array of that shape and returns a
    number. Return an array of the shape of `x` whose entry $i$ is

    $$\frac{f(x + h e_i) - f(x - h e_i)}{2h}$$

    where $e_i$ is 1 at entry $i$ and 0 elsewhere. Use the given `h`, even if it is large. With this
    function you can test every backward pass below.

    Notes: 13.6 (数值梯度, 梯度检验)

    >>> central_difference_gradient(lambda x: x[0] * x[1], np.array([2.0, 3.0])).round(6)
    array([3., 2.])
    """
    raise NotImplementedError


def activation_backward(Z: np.ndarray, dA: np.ndarray, kind: str) -> np.ndarray:
    r"""Backpropagate through an activation $A = g(Z)$.

    `Z` is the input of the activation, not its output. `Z` and `dA` have the same shape, which is
    arbitrary. Return `dZ`:

    $$dZ = dA ⊙ g'(Z)$$

    The derivative $g'(z)$ depends on `kind`:

    - `"sigmoid"`: $s (1 - s)$, where $s = 1 / (1 + e^{-z})$.
    - `"tanh"`: $1 - \tanh^2(z)$.
    - `"relu"`: 1 where $z > 0$, and 0 elsewhere, including at $z = 0$.

    Entries of `Z` can be as large as ±1000, and the result must still be finite.

    Notes: 13.6 (反向传播, 链式法则)

    >>> activation_backward(np.array([0.0]), np.array([2.0]), "sigmoid").round(6)
    array([0.5])
    """
    raise NotImplementedError


def dense_backward(
    X: np.ndarray, W: np.ndarray, dZ: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Backpropagate through the fully connected layer $Z = XW + b$.

    `X` has shape `(N, d)`, `W` has shape `(d, k)` and `dZ` has shape `(N, k)`. Return
    `(dX, dW, db)`, of shapes `(N, d)`, `(d, k)` and `(k,)`:

    $$dX_{ni} = ∑_j dZ_{nj} W_{ij}$$

    $$dW_{ij} = ∑_n dZ_{nj} X_{ni}$$

    $$db_j = ∑_n dZ_{nj}$$

    Nothing is divided by $N$: if the loss is a mean, `dZ` already includes that factor.

    Notes: 13.6 (反向传播)

    >>> dense_backward(np.array([[2.0]]), np.array([[3.0]]), np.array([[5.0]]))
    (array([[15.]]), array([[10.]]), array([5.]))
    """
    raise NotImplementedError


def softmax_cross_entropy(Z: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    r"""Compute the mean cross-entropy of class scores, and its gradient.

    `Z` has shape `(N, M)`: a score for each sample and class. `y` has shape `(N,)`, with labels
    from 0 to $M - 1$; a class may be absent from `y`. Return `(loss, dZ)`, where

    $$P_{nj} = \frac{\exp(Z_{nj})}{∑_m \exp(Z_{nm})}$$

    $$\text{loss} = -\frac{1}{N} ∑_n \ln P_{n, y_n}$$

    and $dZ_{nj}$ is $(P_{nj} - 1) / N$ if $j = y_n$, and $P_{nj} / N$ otherwise.

    Scores can be as large as ±1000, and the loss must remain correct even when $P_{n, y_n}$
    underflows. Adding the same constant to a whole row of `Z` does not change $P$.

    Notes: 13.6 (交叉熵损失)

    >>> loss, dZ = softmax_cross_entropy(np.array([[0.0, 0.0]]), np.array([1]))
    >>> round(loss, 4), dZ.round(4)
    (0.6931, array([[ 0.5, -0.5]]))
    """
    raise NotImplementedError


def batch_norm_forward(
    X: np.ndarray, gamma: np.ndarray, beta: np.ndarray, eps: float = 1e-5
) -> np.ndarray:
    r"""Normalise each feature over the batch, then scale and shift it.

    `X` has shape `(N, d)`; `gamma` and `beta`, written $γ$ and $β$, have shape `(d,)`. Compute the
    mean $μ$ and the variance $σ^2$ of each column, with divisor $N$. With $ε$ = `eps`, return `Y`
    of shape `(N, d)`, where

    $$\hat{X} = \frac{X - μ}{\sqrt{σ^2 + ε}}, \quad Y = γ ⊙ \hat{X} + β$$

    `eps` is inside the square root, so the output for a constant column is its `beta`.

    Notes: 13.7 (批量归一化)

    >>> batch_norm_forward(np.array([[1.0], [5.0]]), np.array([2.0]), np.array([10.0])).round(3).T
    array([[ 8., 12.]])
    """
    raise NotImplementedError


def max_pool_forward(X: np.ndarray, size: int, stride: int) -> np.ndarray:
    r"""Take the maximum of each `size` × `size` window, in every image and channel.

    `X` has shape `(N, C, rows, cols)`. Window `(i, j)` has its top left corner at
    `(i * stride, j * stride)`. Windows may overlap or leave gaps. There is no padding, and a window
    that does not fit entirely is omitted. Return an array of shape `(N, C, out_rows, out_cols)`,
    where `out_rows` is

    $$\left\lfloor \frac{\text{rows} - \text{size}}{\text{stride}} \right\rfloor + 1$$

    and likewise for `out_cols`. Values may be negative.

    Notes: 13.3 (最大池化)

    >>> max_pool_forward(np.array([[[[1.0, 5, 2, 0], [3, 4, 1, 1]]]]), size=2, stride=2)
    array([[[[5., 2.]]]])
    """
    raise NotImplementedError


def rnn_forward(
    X: np.ndarray, h0: np.ndarray, Wx: np.ndarray, Wh: np.ndarray, b: np.ndarray
) -> np.ndarray:
    r"""Run a recurrent network over one sequence.

    `X` has shape `(T, d)`, with one row for each time step and $T ≥ 1$. `Wx` has shape `(d, k)` and
    `Wh` has shape `(k, k)`; the initial state `h0` and `b` have shape `(k,)`. States are row
    vectors. With $X_t$ and $H_t$ the rows `X[t]` and `H[t]`,

    $$H_t = \tanh(X_t W_x + H_{t-1} W_h + b)$$

    where `h0` replaces $H_{t-1}$ at $t = 0$. Return `H` of shape `(T, k)`, which does not include
    `h0`.

    Notes: 13.5 (循环神经网络)

    >>> one = np.ones((1, 1))
    >>> rnn_forward(np.array([[1.0], [0.0]]), np.zeros(1), one, one, np.zeros(1)).round(3).T
    array([[0.762, 0.642]])
    """
    raise NotImplementedError


def lstm_cell(
    X: np.ndarray, h: np.ndarray, c: np.ndarray, Wx: np.ndarray, Wh: np.ndarray, b: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    r"""Take one step of a long short-term memory cell, for a batch of $N$ sequences.

    `X` has shape `(N, d)`. The hidden state `h` and the cell state `c` have shape `(N, k)`. `Wx`
    has shape `(d, 4k)`, `Wh` has shape `(k, 4k)` and `b` has shape `(4k,)`. Split the columns of
    $X W_x + h W_h + b$ into four blocks of $k$. From left to right they give the input gate $i$,
    the forget gate $f$, the candidate $g$ and the output gate $o$. Apply the sigmoid to the three
    gates and tanh to the candidate. Return `(new_h, new_c)`, which are $h'$ and $c'$, both of shape
    `(N, k)`:

    $$c' = f ⊙ c + i ⊙ g, \quad h' = o ⊙ \tanh(c')$$

    Notes: 13.5 (长短期记忆网络)

    >>> zero, W = np.zeros((1, 1)), np.zeros((1, 4))
    >>> h, c = lstm_cell(zero, zero, np.array([[2.0]]), W, W, np.zeros(4))
    >>> h.round(3), c.round(3)
    (array([[0.381]]), array([[1.]]))
    """
    raise NotImplementedError


def dot_product_attention(
    Q: np.ndarray, K: np.ndarray, V: np.ndarray, causal: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    r"""Compute a weighted mean of the values for each query, by scaled dot-product attention.

    The queries `Q` have shape `(n, d)`, the keys `K` have shape `(m, d)` and the values `V` have
    shape `(m, k)`. With $Q_i$, $K_j$ and $V_j$ their rows, the score of query $i$ for key $j$ is

    $$\frac{Q_i ⋅ K_j}{\sqrt{d}}$$

    Row $i$ of the weights $w$ is the softmax of the scores of query $i$, and row $i$ of the output
    is $∑_j w_{ij} V_j$. If `causal` is true, then $n = m$ and query $i$ attends only to the keys
    $j ≤ i$: the softmax is over those, and the other weights are 0. Scores can be in the thousands,
    of either sign. Return `(output, weights)`, of shapes `(n, k)` and `(n, m)`.

    Notes: 13.9 (注意力机制)

    >>> Q, K, V = np.zeros((1, 1)), np.ones((2, 1)), np.array([[2.0], [4.0]])
    >>> output, weights = dot_product_attention(Q, K, V)
    >>> output.round(6), weights.round(6)
    (array([[3.]]), array([[0.5, 0.5]]))
    """
    raise NotImplementedError


def conv2d_forward(
    X: np.ndarray, W: np.ndarray, b: np.ndarray, stride: int = 1, pad: int = 0
) -> np.ndarray:
    r"""Apply a convolutional layer.

    `X` has shape `(N, C, rows, cols)`. `W` contains $F$ filters and has shape
    `(F, C, height, width)`; `b` has shape `(F,)`. Neither images nor filters need be square. Let
    $P$ be `X` with `pad` zeros added on all four sides of each image, and let $s$ = `stride`. The
    filters are not flipped:

    $$Y[n, f, i, j] = b[f] + ∑_{c, u, v} W[f, c, u, v] ⋅ P[n, c, i ⋅ s + u, j ⋅ s + v]$$

    A window that does not fit entirely is omitted. Return `Y` of shape
    `(N, F, out_rows, out_cols)`, where `out_rows` is

    $$\left\lfloor \frac{\text{rows} + 2 ⋅ \text{pad} - \text{height}}{s} \right\rfloor + 1$$

    and likewise for `out_cols`.

    Notes: 13.3 (卷积层, 步长, 填充)

    >>> conv2d_forward(np.array([[[[1.0, 2, 4]]]]), np.array([[[[-1.0, 1]]]]), np.zeros(1))
    array([[[[1., 2.]]]])
    """
    raise NotImplementedError


def two_layer_backprop(
    X: np.ndarray, y: np.ndarray, params: list[np.ndarray]
) -> tuple[float, list[np.ndarray]]:
    r"""Compute the loss of a network with one hidden layer, and its gradient for every parameter.

    `X` has shape `(N, d)` and `y` has shape `(N,)`, with labels from 0 to $M - 1$; a class may be
    absent from `y`. `params` is `[W1, b1, W2, b2]`, of shapes `(d, k)`, `(k,)`, `(k, M)` and
    `(M,)`. The network is

    $$A = \operatorname{relu}(X W_1 + b_1), \quad \text{scores} = A W_2 + b_2$$

    and the loss is the mean cross-entropy of the scores, as in `softmax_cross_entropy`. The
    derivative of relu at 0 is defined as 0. Return `(loss, [dW1, db1, dW2, db2])`. You may call
    your functions above.

    Notes: 13.6 (多层感知机, 反向传播算法)

    >>> params = [np.ones((1, 1)), np.zeros(1), np.zeros((1, 2)), np.zeros(2)]
    >>> loss, gradients = two_layer_backprop(np.array([[3.0]]), np.array([1]), params)
    >>> round(loss, 4), gradients[2].round(4)
    (0.6931, array([[ 1.5, -1.5]]))
    """
    raise NotImplementedError


def batch_norm_backward(
    X: np.ndarray, gamma: np.ndarray, dY: np.ndarray, eps: float = 1e-5
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    r"""Backpropagate through batch normalisation.

    `X` and `dY` have shape `(N, d)`, and `gamma` has shape `(d,)`. The forward pass is that of
    `batch_norm_forward`. In each column, with mean $μ$, variance $σ^2$ (divisor $N$) and $ε$ =
    `eps`,

    $$s = \sqrt{σ^2 + ε}, \quad \hat{X} = \frac{X - μ}{s}, \quad Y = γ \hat{X} + β$$

    where $γ$ is `gamma` and $β$ is `beta`. Return `(dX, dgamma, dbeta)`, of shapes `(N, d)`, `(d,)`
    and `(d,)`. In each column, with sums over the samples,

    $$dβ = ∑_n dY_n, \quad dγ = ∑_n dY_n \hat{X}_n$$

    $$dX_n = \frac{γ}{s} \left( dY_n - \frac{dβ}{N} - \hat{X}_n \frac{dγ}{N} \right)$$

    The last two terms arise because the mean and the variance also depend on `X`. A column may be
    constant.

    Notes: 13.7 (批量归一化)

    >>> X, dY = np.array([[-1.0], [0.0], [1.0]]), np.array([[0.0], [3.0], [0.0]])
    >>> batch_norm_backward(X, np.ones(1), dY, eps=1 / 3)[0].round(6).T
    array([[-1.,  2., -1.]])
    """
    raise NotImplementedError


def max_pool_backward(X: np.ndarray, dY: np.ndarray, size: int, stride: int) -> np.ndarray:
    """Backpropagate through max pooling.

    The windows are those of `max_pool_forward`. `X` has shape `(N, C, rows, cols)` and `dY` has
    shape `(N, C, out_rows, out_cols)`. Return `dX`, of the shape of `X`. Each window passes its
    entry of `dY` to its largest pixel. A pixel that is the maximum of several windows gets the sum,
    and one that is the maximum of none gets 0. If pixels tie, pass the entry to any one of them or
    divide it among them, but pass it only once in total.

    Notes: 13.3 (最大池化)

    >>> max_pool_backward(np.array([[[[1.0, 5], [3, 4]]]]), np.array([[[[7.0]]]]), 2, 2)[0, 0]
    array([[0., 7.],
           [0., 0.]])
    """
    raise NotImplementedError


def conv2d_backward(
    X: np.ndarray, W: np.ndarray, dY: np.ndarray, stride: int = 1, pad: int = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Backpropagate through a convolutional layer.

    The forward pass is that of `conv2d_forward`. `X` has shape `(N, C, rows, cols)`, `W` has shape
    `(F, C, height, width)` and `dY` has shape `(N, F, out_rows, out_cols)`. Return `(dX, dW, db)`,
    of the shapes of `X` and `W`, and `(F,)`. Output `Y[n, f, i, j]` is `b[f]` plus the sum of the
    products

    $$W[f, c, u, v] ⋅ P[n, c, i ⋅ s + u, j ⋅ s + v]$$

    where $P$ is the padded `X` and $s$ = `stride`. Each product adds `dY[n, f, i, j]` times its
    entry of $P$ to the gradient of its entry of `W`, and vice versa. `db[f]` is the sum of `dY`
    over $n$, $i$ and $j$. `dX` excludes the padding, and is 0 at a pixel that no window covers.
    Nothing is divided by $N$.

    Notes: 13.3, 13.6 (卷积层的反向传播)

    >>> X, W = np.array([[[[1.0, 2, 4]]]]), np.array([[[[3.0, 5]]]])
    >>> conv2d_backward(X, W, np.ones((1, 1, 1, 2)))
    (array([[[[3., 8., 5.]]]]), array([[[[3., 6.]]]]), array([2.]))
    """
    raise NotImplementedError


def rnn_backward(
    X: np.ndarray, h0: np.ndarray, Wx: np.ndarray, Wh: np.ndarray, H: np.ndarray, dH: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    r"""Backpropagate through time in a recurrent network.

    `X` has shape `(T, d)` with $T ≥ 1$, `h0` has shape `(k,)`, `Wx` has shape `(d, k)` and `Wh` has
    shape `(k, k)`. `H` has shape `(T, k)` and contains the states of the forward pass. With the
    subscript $t$ for row $t$,

    $$H_t = \tanh(Z_t), \quad Z_t = X_t W_x + H_{t-1} W_h + b$$

    where `h0` replaces $H_{t-1}$ at $t = 0$. `dH` has shape `(T, k)`. Its row $t$ is the gradient
    that reaches $H_t$ directly from the loss, excluding the contribution through later steps. So,
    from the last step to the first, with $dZ_T = 0$ and an elementwise square,

    $$dZ_t = (dH_t + dZ_{t+1} W_h^\top) ⊙ (1 - H_t^2)$$

    Each step is then a fully connected layer with inputs $X_t$ and $H_{t-1}$. All steps share `Wx`,
    `Wh` and `b`, so their gradients are sums over the steps. Do not clip anything.

    Return `(dX, dh0, dWx, dWh, db)`, of shapes `(T, d)`, `(k,)`, `(d, k)`, `(k, k)` and `(k,)`.

    Notes: 13.5, 13.6 (随时间反向传播)

    >>> X, H, one = np.zeros((2, 1)), np.zeros((2, 1)), np.ones((1, 1))
    >>> rnn_backward(X, np.zeros(1), one, one / 2, H, np.array([[0.0], [1.0]]))[0].T
    array([[0.5, 1. ]])
    """
    raise NotImplementedError


def train_digit_network(
    X: np.ndarray,
    y: np.ndarray,
    X_test: np.ndarray,
    y_test: np.ndarray,
    params: list[np.ndarray],
    rate: float,
    batch_size: int,
    epochs: int,
) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """Train a digit classifier by mini-batch gradient descent, and record its learning curve.

    `X` has shape `(N, d)`: each row contains the pixels of a handwritten digit, already scaled. `y`
    has shape `(N,)`, with labels from 0 to $M - 1$. `X_test` and `y_test` are held out, and are
    never used for training. The network and its loss are those of `two_layer_backprop`, and
    `params` is its initial `[W1, b1, W2, b2]`. Take $d$, $M$ and the number of hidden units from
    these shapes.

    Run `epochs` epochs, where `epochs` is at least 1. Each one iterates over `X` in row order, with
    no shuffling, in batches of `batch_size` consecutive rows. The last batch may be smaller, or the
    only one, and it is used too. For each batch, compute all four gradients of the mean loss over
    that batch's rows. Then subtract `rate` times its gradient from each parameter. There is no
    momentum.

    After each epoch, with the current parameters, record the mean loss over all of `X`, and the
    accuracy on `X_test`: the fraction, from 0 to 1, of rows whose highest score is that of their
    label. No scores tie. Return `(params, losses, accuracies)`: the final `[W1, b1, W2, b2]` and
    two arrays of shape `(epochs,)`. Your feedback page plots both curves.

    Notes: 13.8 (手写数字识别, 小批量梯度下降, 学习曲线)

    >>> X, y = np.eye(2), np.array([0, 1])
    >>> start = [np.eye(2), np.zeros(2), np.zeros((2, 2)), np.zeros(2)]
    >>> _, losses, accuracies = train_digit_network(X, y, X, y, start, 1.0, 2, epochs=2)
    >>> losses.round(2), accuracies
    (array([0.47, 0.32]), array([1., 1.]))
    """
    raise NotImplementedError
