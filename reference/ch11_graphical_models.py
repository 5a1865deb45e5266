r"""Chapter 11: Probabilistic graphical models.

Variables are discrete, and their states are indexed from 0.

A Bayesian network is represented by two dicts. `parents[name]` lists a node's parents, and is `[]`
for a root. `tables[name]` has one axis for each parent, in the order of that list, and a last axis
for the node itself. If `parents["G"]` is `["I", "D"]`, then `tables["G"][i, d, g]` is
$P(G = g \mid I = i, D = d)$. The keys of a dict are in no particular order.

A factor is a pair `(scope, table)`. `scope` lists names in any order, and axis $k$ of `table`
corresponds to `scope[k]`.

A hidden Markov model (HMM) has $K$ states and $V$ symbols. `pi[i]`, written $π_i$, is the
probability of starting in state $i$, `A[i, j]` of a transition from state $i$ to state $j$, and
`B[i, v]` of emitting symbol $v$ in state $i$. `obs` contains the $T$ observed symbols, as integers,
and $o_t$ is `obs[t]`. Logarithms are natural.
"""

from functools import cache
from graphlib import TopologicalSorter
from itertools import combinations
from math import prod

import numpy as np

from grader import exercise


@exercise(points=1)
def hmm_parameter_counts(K: int, V: int) -> tuple[list[int], list[int]]:
    """Count the parameters of an HMM with `K` states and `V` symbols.

    Return `(entries, free)`, each a list of three counts: for `pi`, `A` and `B`, in that order.
    `entries` gives the number of entries of each array. `free` gives the number of free parameters
    of each, given that each distribution sums to 1.

    Notes: 11.5.1 and homework 1 (状态转移矩阵, 发射概率矩阵)

    >>> hmm_parameter_counts(2, 5)
    ([2, 4, 10], [1, 2, 8])
    """
    return [K, K * K, K * V], [K - 1, K * (K - 1), K * (V - 1)]


@exercise(points=1)
def network_parameter_counts(
    parents: dict[str, list[str]], n_states: dict[str, int]
) -> dict[str, int]:
    """Count the free parameters in each table of a Bayesian network.

    `n_states[name]` is a node's number of states. Its table contains one distribution for each
    joint configuration of its parents, and a distribution over $s$ states has $s - 1$ free
    parameters. Return a dict from each node's name to its count.

    Notes: 11.2.1 and homework 3 (条件概率表)
    The notes differ: the k of their bound D·2^k is the most parents that a node has, not a number
    of states.

    >>> network_parameter_counts({"A": [], "B": ["A"]}, {"A": 3, "B": 2})
    {'A': 2, 'B': 3}
    """
    return {
        node: (n_states[node] - 1) * prod(n_states[parent] for parent in parents[node])
        for node in parents
    }


@exercise(points=2)
def network_joint_probability(
    parents: dict[str, list[str]], tables: dict[str, np.ndarray], states: dict[str, int]
) -> float:
    r"""Compute the probability of one full assignment in a Bayesian network.

    `tables[name]` has an axis for each of `parents[name]`, in that order, and then one for the
    node. It may contain zeros. `states` gives the state of every node. With $\text{pa}(j)$ the
    parents of node $j$, return

    $$p(x_1, …, x_D) = ∏_j p(x_j \mid x_{\text{pa}(j)})$$

    Notes: 11.2.1 (联合概率分布)
    The notes differ: their student network has grades 3, 2, 1 in one table and A, B, C in another.
    Read 3 as A, 2 as B and 1 as C. Here A, B, C are the states 0, 1, 2.

    >>> tables = {"A": np.array([0.5, 0.5]), "B": np.array([[0.9, 0.1], [0.25, 0.75]])}
    >>> network_joint_probability({"A": [], "B": ["A"]}, tables, {"A": 1, "B": 0})
    0.125
    """
    cells = [
        tables[node][tuple(states[name] for name in [*parents[node], node])] for node in parents
    ]
    return float(np.prod(cells))


@exercise(points=2, same="set")
def markov_blanket(edges: list[tuple[str, str]], node: str) -> set[str]:
    """Find a node's Markov blanket in a Bayesian network.

    `edges` is a list of `(parent, child)` names. Given its blanket, a node is independent of all
    other nodes. Return the set of its parents, its children and its children's other parents. The
    node itself is never a member. A node that is in no edge has an empty blanket.

    Notes: 11.3.1 (马尔科夫包裹), which gives the undirected case

    >>> sorted(markov_blanket([("A", "C"), ("B", "C"), ("C", "D")], "A"))
    ['B', 'C']
    """
    children = {child for parent, child in edges if parent == node}
    parents = {parent for parent, child in edges if child == node}
    partners = {parent for parent, child in edges if child in children}
    return (parents | children | partners) - {node}


@exercise(points=2)
def learn_network_tables(
    parents: dict[str, list[str]],
    n_states: dict[str, int],
    data: dict[str, np.ndarray],
    alpha: float = 0.0,
) -> dict[str, np.ndarray]:
    r"""Learn the tables of a Bayesian network from fully observed samples.

    `data[name]` contains a node's state in each of $N$ samples, as integers. For a node with $s$ =
    `n_states[name]` states, a configuration $u$ of its parents, and $α$ = `alpha`,

    $$P(x \mid u) = \frac{\text{count}(u, x) + α}{\text{count}(u) + s α}$$

    A root has $\text{count}(u) = N$, and is smoothed like any other node. A state may never occur
    in the data. If a configuration $u$ never occurs, its distribution is uniform, even when `alpha`
    is 0.

    Return a dict from each name to its table, which has an axis for each of `parents[name]`, in
    that order, and then one for the node.

    Notes: 11.1.1 (参数学习)

    >>> learn_network_tables({"A": []}, {"A": 2}, {"A": np.array([1, 1])}, alpha=1.0)
    {'A': array([0.25, 0.75])}
    """
    tables = {}
    for node in parents:
        family = [*parents[node], node]
        counts = np.zeros([n_states[name] for name in family])
        np.add.at(counts, tuple(data[name] for name in family), 1)
        counts += alpha
        counts[counts.sum(axis=-1) == 0] = 1
        tables[node] = counts / counts.sum(axis=-1, keepdims=True)
    return tables


def _sum_product(factors: list[tuple[list[str], np.ndarray]], keep: list[str]) -> np.ndarray:
    """The product of the factors, summed over every variable that is not in keep."""
    names = sorted({name for scope, _ in factors for name in scope})
    operands: list = []
    for scope, table in factors:
        operands += [table, [names.index(name) for name in scope]]
    return np.einsum(*operands, [names.index(name) for name in keep])


@exercise(points=2)
def partition_function(factors: list[tuple[list[str], np.ndarray]]) -> float:
    """Compute the normalising constant $Z$ of a Markov random field.

    Each factor is a pair `(scope, table)`: axis $k$ of `table` corresponds to the variable
    `scope[k]`. The tables contain the potentials $ψ$ themselves, which are non-negative. Return

    $$Z = ∑_x ∏_C ψ_C(x_C)$$

    where $x$ ranges over all joint states of the variables named in the scopes. Variables may
    differ in their numbers of states, and two factors may have the same scope. There are at most
    2,000 joint states, so you can enumerate them all.

    Notes: 11.3.1 (归一化因子, 势函数)

    >>> pair = np.array([[1.0, 2.0], [3.0, 4.0]])
    >>> partition_function([(["A", "B"], pair), (["B"], np.array([1.0, 10.0]))])
    64.0
    """
    return float(_sum_product(factors, []))


@exercise(points=2)
def ising_mean_field(J: np.ndarray, h: np.ndarray, start: np.ndarray, sweeps: int) -> np.ndarray:
    r"""Approximate the means of an Ising model by mean-field updates.

    $D$ variables take the values $±1$, with

    $$p(x) ∝ \exp\left( ∑_{i < j} J_{ij} x_i x_j + ∑_i h_i x_i \right)$$

    `J` has shape `(D, D)`, is symmetric and has a zero diagonal. `h` and `start` have shape `(D,)`.
    The mean-field method approximates this distribution by independent variables with means $m$.

    Initialise $m$ to `start`, which may be an integer array. One sweep visits $i = 0, 1, …, D - 1$
    and sets

    $$m_i ← \tanh\left( h_i + ∑_j J_{ij} m_j \right)$$

    always with the most recent values of $m$. Return $m$ after exactly `sweeps` sweeps, which may
    be 0.

    Notes: 11.4.1 (变分推断)

    >>> J = np.array([[0.0, 1.0], [1.0, 0.0]])
    >>> ising_mean_field(J, np.array([1.0, 0.0]), np.zeros(2), 1).round(3)
    array([0.762, 0.642])
    """
    m = start.astype(float)
    for _ in range(sweeps):
        for i in range(len(m)):
            m[i] = np.tanh(h[i] + J[i] @ m)
    return m


@exercise(points=3, same="set_of_sets")
def maximal_cliques(nodes: list[str], edges: list[tuple[str, str]]) -> list[set[str]]:
    """List the maximal cliques of an undirected graph.

    There are 1 to 10 nodes. Each edge is listed once, with either endpoint first. A clique is a set
    of nodes in which every two are joined by an edge. It is maximal if no other node can be added
    to it, so a node with no edges is a maximal clique by itself. Return every maximal clique once,
    as a set of names, in any order.

    Notes: 11.3.1 (极大团)

    >>> edges = [("A", "B"), ("B", "C"), ("C", "A"), ("C", "D")]
    >>> sorted(sorted(clique) for clique in maximal_cliques(["A", "B", "C", "D"], edges))
    [['A', 'B', 'C'], ['C', 'D']]
    """
    joined = {*edges, *((b, a) for a, b in edges)}
    cliques: list[set[str]] = [set()]
    for node in nodes:
        cliques += [c | {node} for c in cliques if all((node, other) in joined for other in c)]
    return [c for c in cliques if not any(c < larger for larger in cliques)]


@exercise(points=3)
def d_separated(edges: list[tuple[str, str]], x: str, y: str, given: list[str]) -> bool:
    """Decide whether `x` and `y` are d-separated in a Bayesian network, given the observed nodes.

    `edges` is a list of `(parent, child)` names, over at most 12 nodes. `x` and `y` differ, and
    neither is in `given`, the list of observed nodes. A node that is in no edge is isolated.

    Return `True` if every path between `x` and `y` is blocked, or if there is no path. A path may
    follow an edge in either direction. It is blocked if it has an intermediate node $m$ that meets
    either condition:

    - $m$ is observed, and is in a chain (`→ m →`, `← m ←`) or a fork (`← m →`) on that path.
    - $m$ is a collider (`→ m ←`) on that path, and neither $m$ nor any descendant of $m$ is
      observed.

    The Bayes ball algorithm finds the same answer without enumerating the paths.

    Notes: 11.2.2 and homework 2 (贝叶斯球, 条件独立)

    >>> edges = [("Rain", "Wet"), ("Hose", "Wet")]
    >>> d_separated(edges, "Rain", "Hose", []), d_separated(edges, "Rain", "Hose", ["Wet"])
    (True, False)
    """
    seen = set()
    balls = [(x, "from child")]
    while balls:
        node, origin = ball = balls.pop()
        if ball in seen:
            continue
        seen.add(ball)
        observed = node in given
        if not observed:
            balls += [(child, "from parent") for parent, child in edges if parent == node]
        if origin == ("from parent" if observed else "from child"):
            balls += [(parent, "from child") for parent, child in edges if child == node]
    return all(node != y for node, _ in seen)


@exercise(points=3)
def ancestral_samples(
    parents: dict[str, list[str]], tables: dict[str, np.ndarray], n: int, seed: int
) -> dict[str, np.ndarray]:
    """Draw `n` independent samples from a Bayesian network.

    In each sample, draw a node after its parents, from the row of its table that their states
    select. `tables[name]` has an axis for each of `parents[name]`, in that order, and then one for
    the node. The dicts may list a child before its parents. A state of probability 0 is never
    drawn.

    Return a dict from each name to its `n` states, an integer array of shape `(n,)`. `n` is at most
    1,500. The same seed must give the same samples, and a different seed different ones. Only their
    frequencies are checked, with a wide tolerance for sampling error, so draw in any valid order.

    Notes: 11.4.1 (采样), 11.2.1 (拓扑排序)

    >>> tables = {"A": np.array([0.0, 1.0]), "B": np.array([[0.5, 0.5], [1.0, 0.0]])}
    >>> ancestral_samples({"A": [], "B": ["A"]}, tables, 3, seed=0)
    {'A': array([1, 1, 1]), 'B': array([0, 0, 0])}
    """
    rng = np.random.default_rng(seed)
    samples: dict[str, np.ndarray] = {}
    for node in TopologicalSorter(parents).static_order():
        rows = tables[node][tuple(samples[parent] for parent in parents[node])]
        samples[node] = (rng.random((n, 1)) >= rows.cumsum(axis=-1)[..., :-1]).sum(axis=1)
    return samples


@exercise(points=2)
def viterbi_trellis(pi: np.ndarray, A: np.ndarray, B: np.ndarray, obs: np.ndarray) -> np.ndarray:
    r"""Compute the Viterbi trellis of a short sequence.

    `pi`, `A`, `B` and `obs` have shapes `(K,)`, `(K, K)`, `(K, V)` and `(T,)`, with $1 ≤ T ≤ 8$.
    `A[i, j]` is the probability of a transition from $i$ to $j$. The model may contain zeros. Write
    $π$ for `pi` and $o_t$ for `obs[t]`. $δ_t(j)$ is the joint probability of the symbols up to step
    $t$ and the best path that ends in state $j$ at step $t$:

    $$δ_0(j) = π_j B_{j, o_0}$$

    $$δ_t(j) = B_{j, o_t} \max_i δ_{t-1}(i) A_{ij}$$

    Return $δ$, of shape `(T, K)`, as plain probabilities: neither rescaled nor logarithms.

    Notes: 11.5.1 and homework 4 (隐马尔科夫模型, Viterbi解码)

    >>> B = np.array([[0.9, 0.1], [0.2, 0.8]])
    >>> viterbi_trellis(np.array([0.5, 0.5]), np.eye(2), B, np.array([0, 1])).round(3)
    array([[0.45 , 0.1  ],
           [0.045, 0.08 ]])
    """
    delta = [pi * B[:, obs[0]]]
    for symbol in obs[1:]:
        delta.append((delta[-1][:, None] * A).max(axis=0) * B[:, symbol])
    return np.array(delta)


def _log(probabilities: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):  # ln 0 = -inf is just what an impossible step should get
        return np.log(probabilities)


@exercise(points=3)
def viterbi(
    pi: np.ndarray, A: np.ndarray, B: np.ndarray, obs: np.ndarray
) -> tuple[np.ndarray, float]:
    r"""Find the most probable path of hidden states by the Viterbi algorithm.

    `pi`, `A`, `B` and `obs` have shapes `(K,)`, `(K, K)`, `(K, V)` and `(T,)`, with $T ≥ 1$.
    `A[i, j]` is the probability of a transition from $i$ to $j$. The model may contain zeros, but
    $P(\text{obs})$ is positive. With $π$ for `pi` and $o_t$ for `obs[t]`,

    $$δ_0(j) = π_j B_{j, o_0}$$

    $$δ_t(j) = B_{j, o_t} \max_i δ_{t-1}(i) A_{ij}$$

    Record which $i$ attains each maximum, and follow these back-pointers from the best final state.
    $T$ may be 2,000, and then $δ$ underflows.

    Return `(path, log_prob)`. `path` contains $T$ states, indexed from 0, and `log_prob` is the
    logarithm of the joint probability $P(\text{path}, \text{obs})$. If several paths tie, return
    any of them.

    Notes: 11.5.1 and homework 4 (隐马尔科夫模型, Viterbi解码, 回溯)

    >>> B = np.array([[0.9, 0.1], [0.2, 0.8]])
    >>> path, log_prob = viterbi(np.array([0.5, 0.5]), np.eye(2), B, np.array([0, 1]))
    >>> path, round(log_prob, 3)
    (array([1, 1]), -2.526)
    """
    log_pi, log_A, log_B = _log(pi), _log(A), _log(B)
    delta = log_pi + log_B[:, obs[0]]
    pointers = []
    for symbol in obs[1:]:
        moves = delta[:, None] + log_A
        pointers.append(moves.argmax(axis=0))
        delta = moves.max(axis=0) + log_B[:, symbol]
    path = [delta.argmax()]
    for previous in reversed(pointers):
        path.append(previous[path[-1]])
    return np.array(path[::-1]), float(delta.max())


def _log_forward(pi: np.ndarray, A: np.ndarray, B: np.ndarray, obs: np.ndarray) -> np.ndarray:
    """ln α, of shape (T, K)."""
    log_A, log_alpha = _log(A), _log(B.T[obs])
    log_alpha[0] += _log(pi)
    for t in range(1, len(obs)):
        log_alpha[t] += np.logaddexp.reduce(log_alpha[t - 1, :, None] + log_A, axis=0)
    return log_alpha


@exercise(points=3)
def hmm_log_likelihood(pi: np.ndarray, A: np.ndarray, B: np.ndarray, obs: np.ndarray) -> float:
    r"""Compute the log-likelihood of `obs` under an HMM by the forward algorithm.

    `pi`, `A`, `B` and `obs` have shapes `(K,)`, `(K, K)`, `(K, V)` and `(T,)`, with $T ≥ 1$.
    `A[i, j]` is the probability of a transition from $i$ to $j$. The model may contain zeros, but
    $P(\text{obs})$ is positive. With $π$ for `pi` and $o_t$ for `obs[t]`,

    $$α_0(j) = π_j B_{j, o_0}$$

    $$α_t(j) = B_{j, o_t} ∑_i α_{t-1}(i) A_{ij}$$

    $$P(\text{obs}) = ∑_j α_{T-1}(j)$$

    Return $\ln P(\text{obs})$. $T$ may be 2,000, and then $α$ underflows. Rescale it at each step
    and record the scale factors, or use logarithms.

    Notes: 11.5.1 and homework 4 (隐马尔科夫模型)

    >>> B = np.array([[0.9, 0.1], [0.2, 0.8]])
    >>> round(hmm_log_likelihood(np.array([0.5, 0.5]), np.eye(2), B, np.array([0, 1])), 3)
    -2.079
    """
    return float(np.logaddexp.reduce(_log_forward(pi, A, B, obs)[-1]))


def _log_backward(A: np.ndarray, B: np.ndarray, obs: np.ndarray) -> np.ndarray:
    """ln β, of shape (T, K)."""
    log_A, emitted = _log(A), _log(B.T[obs])
    log_beta = np.zeros(emitted.shape)
    for t in reversed(range(len(obs) - 1)):
        log_beta[t] = np.logaddexp.reduce(log_A + emitted[t + 1] + log_beta[t + 1], axis=1)
    return log_beta


@exercise(points=3)
def hmm_state_posteriors(
    pi: np.ndarray, A: np.ndarray, B: np.ndarray, obs: np.ndarray
) -> np.ndarray:
    r"""Compute each step's state posterior, given all of `obs`, by the forward-backward algorithm.

    `pi`, `A`, `B` and `obs` have shapes `(K,)`, `(K, K)`, `(K, V)` and `(T,)`, with $T ≥ 1$.
    `A[i, j]` is the probability of a transition from $i$ to $j$. The model may contain zeros, but
    $P(\text{obs})$ is positive. With $π$ for `pi` and $o_t$ for `obs[t]`,

    $$α_0(j) = π_j B_{j, o_0}, \quad α_t(j) = B_{j, o_t} ∑_i α_{t-1}(i) A_{ij}$$

    $$β_{T-1}(i) = 1, \quad β_t(i) = ∑_j A_{ij} B_{j, o_{t+1}} β_{t+1}(j)$$

    $$γ_t(i) ∝ α_t(i) β_t(i)$$

    Return $γ$, of shape `(T, K)`: $γ_t(i)$ is the posterior probability of state $i$ at step $t$.
    Each row sums to 1. $T$ may be 2,000, so prevent both $α$ and $β$ from underflowing.

    Notes: 11.5.1 (隐马尔科夫模型), 11.4.1 (后验概率)

    >>> B = np.array([[0.9, 0.1], [0.2, 0.8]])
    >>> hmm_state_posteriors(np.array([0.5, 0.5]), np.eye(2), B, np.array([0, 1])).round(3)
    array([[0.36, 0.64],
           [0.36, 0.64]])
    """
    log_joint = _log_forward(pi, A, B, obs) + _log_backward(A, B, obs)
    return np.exp(log_joint - np.logaddexp.reduce(log_joint, axis=1, keepdims=True))


@exercise(points=3)
def crf_log_probability(scores: np.ndarray, transitions: np.ndarray, y: np.ndarray) -> float:
    r"""Compute a label sequence's log probability under a linear-chain conditional random field.

    `scores` has shape `(T, K)`, with $T ≥ 1$: `scores[t, k]` is the score of label $k$ at position
    $t$. `transitions` has shape `(K, K)`: `transitions[i, j]` is the score of label $i$ followed by
    label $j$. Both contain real numbers, not probabilities. `y` contains $T$ labels, as integers.
    Its total score is

    $$S(y) = ∑_t \text{scores}[t, y_t] + ∑_{t ≥ 1} \text{transitions}[y_{t-1}, y_t]$$

    Return $S(y) - \ln Z$, where $Z$ is the sum of $\exp S$ over all $K^T$ label sequences. $T$ may
    be 200, so compute $Z$ by a forward recursion. Entries may be as large as ±1,000, where the
    exponential overflows.

    Notes: 11.1 (结构预测), 11.3.1 (归一化因子); they do not cover this model (条件随机场)

    >>> round(crf_log_probability(np.zeros((2, 2)), np.eye(2), np.array([1, 1])), 3)
    -1.006
    """
    total = scores[np.arange(len(y)), y].sum() + transitions[y[:-1], y[1:]].sum()
    log_alpha = scores[0]
    for row in scores[1:]:
        log_alpha = row + np.logaddexp.reduce(log_alpha[:, None] + transitions, axis=0)
    return float(total - np.logaddexp.reduce(log_alpha))


@exercise(points=4)
def variable_elimination(
    factors: list[tuple[list[str], np.ndarray]],
    query: str,
    evidence: dict[str, int],
    order: list[str],
) -> np.ndarray:
    """Compute the posterior of `query` given `evidence` by summing out one variable at a time.

    The joint distribution is proportional to the product of the factors. Each is a pair
    `(scope, table)`: axis $k$ of `table` corresponds to the variable `scope[k]`. `evidence` maps
    the observed variables to their states. It may be empty, has positive probability and never
    contains the query. `order` lists all the variables that are neither observed nor the query.
    There are three steps:

    - Fix the observed variables at their states. This may leave a factor with no variables.
    - For each successive variable in `order`, replace the factors that contain it by their product,
      summed over that variable.
    - Multiply the remaining factors, and normalise.

    Return one probability for each state of the query. There may be 24 variables, which is too many
    for a joint table, but the given `order` keeps every product small.

    Notes: 11.4.2 (变量消去法)

    >>> factors = [(["A"], np.array([0.5, 0.5])), (["A", "B"], np.array([[0.9, 0.1], [0.7, 0.3]]))]
    >>> variable_elimination(factors, "A", {"B": 1}, []).round(3)
    array([0.25, 0.75])
    """
    pool = []
    for scope, table in factors:
        index = tuple(evidence.get(name, slice(None)) for name in scope)
        pool.append(([name for name in scope if name not in evidence], table[index]))
    for variable in order:
        used = [factor for factor in pool if variable in factor[0]]
        pool = [factor for factor in pool if variable not in factor[0]]
        rest = sorted({name for scope, _ in used for name in scope} - {variable})
        pool.append((rest, _sum_product(used, rest)))
    weights = _sum_product(pool, [query])
    return weights / weights.sum()


@exercise(points=4)
def tree_belief_propagation(
    unary: np.ndarray, edges: list[tuple[int, int]], pairwise: np.ndarray
) -> np.ndarray:
    """Compute every marginal of a tree-structured Markov random field by message passing.

    The nodes $0, …, D - 1$ have $K$ states each, and $2 ≤ D ≤ 40$. `unary` has shape `(D, K)`, and
    $φ_i(a)$ is `unary[i, a]`. The $D - 1$ edges form a tree, and are in any order, with either
    endpoint first. `pairwise` has shape `(D - 1, K, K)`. If `edges[e]` is `(i, j)`, then
    `pairwise[e, a, b]` is $ψ_{ij}(a, b) = ψ_{ji}(b, a)$, the potential of node $i$ in state $a$
    with node $j$ in state $b$. It is positive and need not be symmetric. `unary` may contain zeros,
    which is how an observed node is represented, but no row is all zeros.

    The joint distribution is proportional to the product of all these potentials. With $N(i)$ the
    neighbours of $i$, the message from $i$ to its neighbour $j$, and the marginal of $i$, are

    $$m_{ij}(b) = ∑_a φ_i(a) ψ_{ij}(a, b) ∏_{k ∈ N(i), k ≠ j} m_{ki}(a)$$

    $$p(x_i = a) ∝ φ_i(a) ∏_{k ∈ N(i)} m_{ki}(a)$$

    Return the exact marginals, of shape `(D, K)`. Each row sums to 1.

    Notes: 11.4.1 (信念传播)

    >>> unary = np.array([[1.0, 0.0], [1.0, 1.0]])
    >>> tree_belief_propagation(unary, [(0, 1)], np.array([[[3.0, 1.0], [2.0, 2.0]]])).round(3)
    array([[1.  , 0.  ],
           [0.75, 0.25]])
    """
    links: list[dict[int, np.ndarray]] = [{} for _ in unary]
    for (i, j), table in zip(edges, pairwise, strict=True):
        links[i][j], links[j][i] = table, table.T

    @cache
    def belief(i: int, without: int | None) -> np.ndarray:
        messages = [belief(k, i) @ links[k][i] for k in links[i] if k != without]
        weights = unary[i] * np.prod(messages, axis=0)
        return weights / weights.sum()

    return np.array([belief(i, None) for i in range(len(unary))])


def _normalised_rows(counts: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Each row of counts over its sum, or the old row where there are no counts."""
    totals = counts.sum(axis=1, keepdims=True)
    return np.divide(counts, totals, out=old.astype(float), where=totals > 0)


@exercise(points=4)
def baum_welch(
    pi: np.ndarray, A: np.ndarray, B: np.ndarray, obs: np.ndarray, steps: int = 1
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    r"""Re-estimate an HMM from one sequence by Baum-Welch, its EM algorithm.

    `pi`, `A`, `B` and `obs` have shapes `(K,)`, `(K, K)`, `(K, V)` and `(T,)`, with $T ≥ 2$. The
    model may contain zeros, but $P(\text{obs})$ is positive. Write $π$ for `pi`, $o_t$ for `obs[t]`
    and $z_t$ for the state at time $t$. One step first computes, under the current model,

    $$γ_t(i) = P(z_t = i \mid \text{obs}) ∝ α_t(i) β_t(i)$$

    $$ξ_t(i, j) = P(z_t = i, z_{t+1} = j \mid \text{obs}) ∝ α_t(i) A_{ij} B_{j,o_{t+1}} β_{t+1}(j)$$

    with $α$ and $β$ as in `hmm_state_posteriors`. Each $γ_t$ and each $ξ_t$ sums to 1. Then it sets

    $$π_i = γ_0(i)$$

    $$A_{ij} = \frac{∑_{t=0}^{T-2} ξ_t(i, j)}{∑_{t=0}^{T-2} γ_t(i)}$$

    $$B_{iv} = \frac{∑_{t: o_t = v} γ_t(i)}{∑_{t=0}^{T-1} γ_t(i)}$$

    The sums for $B$ include the last time, $T - 1$. There is no smoothing, so a symbol that is
    never observed gets probability 0. If a denominator is 0, as for an unreachable state, leave
    that row of `A` or `B` unchanged. $T$ may be 600, which is enough for underflow. Return
    `(pi, A, B)` after exactly `steps` steps, where `steps` is at least 1.

    Notes: 11.5.1 (隐马尔科夫模型), 11.1.1 (参数学习)

    >>> A = np.full((2, 2), 0.5)
    >>> baum_welch(np.array([0.5, 0.5]), A, np.eye(2), np.array([0, 0, 1, 0]))[1].round(3)
    array([[0.5, 0.5],
           [1. , 0. ]])
    """
    symbols = np.eye(B.shape[1])[obs]
    for _ in range(steps):
        log_alpha, log_beta = _log_forward(pi, A, B, obs), _log_backward(A, B, obs)
        log_p = np.logaddexp.reduce(log_alpha[-1])
        gamma = np.exp(log_alpha + log_beta - log_p)
        ahead = _log(B.T[obs]) + log_beta
        xi = np.exp(log_alpha[:-1, :, None] + _log(A) + ahead[1:, None, :] - log_p)
        pi = gamma[0]
        A = _normalised_rows(xi.sum(axis=0), A)
        B = _normalised_rows(gamma.T @ symbols, B)
    return pi, A, B


def _mutual_information(a: np.ndarray, b: np.ndarray) -> float:
    """The mutual information of two columns of codes, in nats."""
    joint = np.eye(a.max() + 1)[a].T @ np.eye(b.max() + 1)[b] / len(a)
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    seen = joint > 0
    return float(joint[seen] @ np.log(joint[seen] / independent[seen]))


@exercise(points=4, same=("set_of_sets", "close"))
def chow_liu_tree(X: np.ndarray) -> tuple[list[tuple[int, int]], float]:
    r"""Learn the dependencies among features of real wines and digits, as a Chow-Liu tree.

    `X` has shape `(N, d)`, with $d ≥ 2$, and contains integer states. Columns may differ in their
    numbers of states, and a column may be constant. Of all tree-structured networks over the
    columns, the one with maximum likelihood is the spanning tree with the largest total mutual
    information

    $$I(i, j) = ∑_{a, b} p(a, b) \ln \frac{p(a, b)}{p(a) p(b)}$$

    Here $p(a, b)$ is the fraction of samples with state $a$ in column $i$ and state $b$ in column
    $j$, and $p(a)$ and $p(b)$ are its marginals. There is no smoothing, and a term with
    $p(a, b) = 0$ is 0. One way to find the tree is to start from any column, and repeatedly add the
    best edge that connects a new column to the tree.

    Return `(edges, information)`: the $d - 1$ edges as pairs of column indices, and the sum of $I$
    over them. The edges may be in any order, with either endpoint first. If trees tie, return any
    of them.

    Notes: 11.1.1 (结构学习)

    >>> edges, information = chow_liu_tree(np.array([[0, 1], [1, 0]]))
    >>> sorted(edges[0]), round(information, 3)
    ([0, 1], 0.693)
    """
    d = X.shape[1]
    gain = {(i, j): _mutual_information(X[:, i], X[:, j]) for i, j in combinations(range(d), 2)}
    inside, edges = {0}, []
    for _ in range(d - 1):
        crossing = [(i, j) for i, j in gain if (i in inside) != (j in inside)]
        edges.append(max(crossing, key=lambda edge: gain[edge]))
        inside.update(edges[-1])
    return edges, sum(gain[edge] for edge in edges)
