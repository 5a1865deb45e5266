"""Chapter 11: Probabilistic graphical models.

Variables are discrete, and their states count from 0.

A Bayesian network is two dicts. parents[name] lists a node's parents, and is [] for a root.
tables[name] has one axis for each parent, in the order of that list, and a last axis for the node
itself. If parents["G"] is ["I", "D"], then tables["G"][i, d, g] = P(G = g | I = i, D = d). The keys
of a dict come in no particular order.

A factor is a pair (scope, table). scope lists names in any order, and axis k of table belongs to
scope[k].

A hidden Markov model (HMM) has K states and V symbols. pi[i] is the probability of starting in
state i, A[i, j] of moving from state i to state j, and B[i, v] of emitting symbol v in state i.
obs holds the T symbols seen, as integers. Logarithms are natural.
"""

from functools import cache
from graphlib import TopologicalSorter
from itertools import combinations
from math import prod

import numpy as np


def hmm_parameter_counts(K: int, V: int) -> tuple[list[int], list[int]]:
    """Count the parameters of an HMM with K states and V symbols.

    Return (entries, free), each a list of three counts: for pi, A and B, in that order. entries
    says how many numbers each one holds. free says how many of them can be chosen freely, given
    that each distribution sums to 1.

    Notes: 11.5.1 and homework 1 (状态转移矩阵, 发射概率矩阵)

    >>> hmm_parameter_counts(2, 5)
    ([2, 4, 10], [1, 2, 8])
    """
    raise NotImplementedError


def network_parameter_counts(
    parents: dict[str, list[str]], n_states: dict[str, int]
) -> dict[str, int]:
    """Count the free parameters in each table of a Bayesian network.

    n_states[name] is a node's number of states. Its table holds one distribution for each joint
    setting of its parents, and a distribution over s states has s - 1 free parameters. Return a
    dict from each node's name to its count.

    Notes: 11.2.1 and homework 3 (条件概率表)
    The notes differ: the k of their bound D·2^k is the most parents that a node has, not a number
    of states.

    >>> network_parameter_counts({"A": [], "B": ["A"]}, {"A": 3, "B": 2})
    {'A': 2, 'B': 3}
    """
    raise NotImplementedError


def network_joint_probability(
    parents: dict[str, list[str]], tables: dict[str, np.ndarray], states: dict[str, int]
) -> float:
    """Find the probability of one full assignment in a Bayesian network.

    tables[name] has an axis for each of parents[name], in that order, and then one for the node.
    It may hold zeros. states gives the state of every node. Return

        p(x_1, ..., x_D) = Π_j p(x_j | the states of the parents of j).

    Notes: 11.2.1 (联合概率分布)
    The notes differ: their student network has grades 3, 2, 1 in one table and A, B, C in another.
    Read 3 as A, 2 as B and 1 as C. Here A, B, C are the states 0, 1, 2.

    >>> tables = {"A": np.array([0.5, 0.5]), "B": np.array([[0.9, 0.1], [0.25, 0.75]])}
    >>> network_joint_probability({"A": [], "B": ["A"]}, tables, {"A": 1, "B": 0})
    0.125
    """
    raise NotImplementedError


def markov_blanket(edges: list[tuple[str, str]], node: str) -> set[str]:
    """Find a node's Markov blanket in a Bayesian network.

    edges is a list of (parent, child) names. Given its blanket, a node is independent of all the
    rest. Return the set of its parents, its children and its children's other parents. The node
    itself is never a member. A node that is in no edge has an empty blanket.

    Notes: 11.3.1 (马尔科夫包裹), which gives the undirected case

    >>> sorted(markov_blanket([("A", "C"), ("B", "C"), ("C", "D")], "A"))
    ['B', 'C']
    """
    raise NotImplementedError


def learn_network_tables(
    parents: dict[str, list[str]],
    n_states: dict[str, int],
    data: dict[str, np.ndarray],
    alpha: float = 0.0,
) -> dict[str, np.ndarray]:
    """Learn the tables of a Bayesian network from fully observed samples.

    data[name] holds a node's state in each of N samples, as integers. For a node with
    s = n_states[name] states, and a setting u of its parents,

        P(x | u) = (count(u, x) + alpha) / (count(u) + s·alpha).

    A root has count(u) = N, and is smoothed like any other node. A state may never occur in the
    data. If a setting u never occurs, its distribution is uniform, even when alpha is 0.

    Return a dict from each name to its table, which has an axis for each of parents[name], in that
    order, and then one for the node.

    Notes: 11.1.1 (参数学习)

    >>> learn_network_tables({"A": []}, {"A": 2}, {"A": np.array([1, 1])}, alpha=1.0)
    {'A': array([0.25, 0.75])}
    """
    raise NotImplementedError


def partition_function(factors: list[tuple[list[str], np.ndarray]]) -> float:
    """Find the normalising constant Z of a Markov random field.

    Each factor is a pair (scope, table): axis k of table belongs to the variable scope[k]. The
    tables hold the potentials ψ themselves, which are non-negative. Return

        Z = Σ_x Π_C ψ_C(x_C),

    where x runs over all joint states of the variables that the scopes name. Variables may differ
    in their numbers of states, and two factors may have the same scope. There are at most 2,000
    joint states, so you can visit them all.

    Notes: 11.3.1 (归一化因子, 势函数)

    >>> pair = np.array([[1.0, 2.0], [3.0, 4.0]])
    >>> partition_function([(["A", "B"], pair), (["B"], np.array([1.0, 10.0]))])
    64.0
    """
    raise NotImplementedError


def ising_mean_field(J: np.ndarray, h: np.ndarray, start: np.ndarray, sweeps: int) -> np.ndarray:
    """Approximate the means of an Ising model by mean-field updates.

    D variables take the values ±1, with p(x) ∝ exp(Σ_{i<j} J[i, j]·x_i·x_j + Σ_i h[i]·x_i). J has
    shape (D, D), is symmetric and has a zero diagonal. h and start have shape (D,). Mean field
    fits independent variables with means m to this distribution.

    Begin at m = start, which may be an integer array. One sweep visits i = 0, 1, ..., D - 1 and
    sets

        m_i ← tanh(h[i] + Σ_j J[i, j]·m_j),

    always with the newest values of m. Return m after exactly `sweeps` sweeps, which may be 0.

    Notes: 11.4.1 (变分推断)

    >>> J = np.array([[0.0, 1.0], [1.0, 0.0]])
    >>> ising_mean_field(J, np.array([1.0, 0.0]), np.zeros(2), 1).round(3)
    array([0.762, 0.642])
    """
    raise NotImplementedError


def maximal_cliques(nodes: list[str], edges: list[tuple[str, str]]) -> list[set[str]]:
    """List the maximal cliques of an undirected graph.

    There are 1 to 10 nodes. Each edge is listed once, with either end first. A clique is a set of
    nodes in which every two are joined by an edge. It is maximal if no other node can be added to
    it, so a node with no edges is a maximal clique by itself. Return every maximal clique once, as
    a set of names, in any order.

    Notes: 11.3.1 (极大团)

    >>> edges = [("A", "B"), ("B", "C"), ("C", "A"), ("C", "D")]
    >>> sorted(sorted(clique) for clique in maximal_cliques(["A", "B", "C", "D"], edges))
    [['A', 'B', 'C'], ['C', 'D']]
    """
    raise NotImplementedError


def d_separated(edges: list[tuple[str, str]], x: str, y: str, given: list[str]) -> bool:
    """Decide whether a Bayesian network makes x and y independent, given the observed nodes.

    edges is a list of (parent, child) names, over at most 12 nodes. x and y differ, and neither is
    in given. A node that is in no edge stands alone.

    Return True if every path between x and y is blocked, or if there is no path. A path may run
    along or against the arrows. It is blocked if it has an inner node m such that either
    - m is observed, and is in a chain (→ m →, ← m ←) or a fork (← m →) on that path; or
    - m is a collider (→ m ←) on that path, and neither m nor any descendant of m is observed.

    The Bayes ball finds the same answer without listing the paths.

    Notes: 11.2.2 and homework 2 (贝叶斯球, 条件独立)

    >>> edges = [("Rain", "Wet"), ("Hose", "Wet")]
    >>> d_separated(edges, "Rain", "Hose", []), d_separated(edges, "Rain", "Hose", ["Wet"])
    (True, False)
    """
    raise NotImplementedError


def ancestral_samples(
    parents: dict[str, list[str]], tables: dict[str, np.ndarray], n: int, seed: int
) -> dict[str, np.ndarray]:
    """Draw n independent samples from a Bayesian network.

    In each sample, draw a node after its parents, from the row of its table that their states
    select. tables[name] has an axis for each of parents[name], in that order, and then one for the
    node. The dicts may list a child before its parents. A state of probability 0 is never drawn.

    Return a dict from each name to its n states, an integer array of shape (n,). n is at most
    1,500. The same seed must give the same samples, and another seed other ones. Only their
    frequencies are judged, with a wide margin for chance, so draw in any order that works.

    Notes: 11.4.1 (采样), 11.2.1 (拓扑排序)

    >>> tables = {"A": np.array([0.0, 1.0]), "B": np.array([[0.5, 0.5], [1.0, 0.0]])}
    >>> ancestral_samples({"A": [], "B": ["A"]}, tables, 3, seed=0)
    {'A': array([1, 1, 1]), 'B': array([0, 0, 0])}
    """
    raise NotImplementedError


def viterbi_trellis(pi: np.ndarray, A: np.ndarray, B: np.ndarray, obs: np.ndarray) -> np.ndarray:
    """Fill in the Viterbi trellis of a short sequence.

    pi, A, B and obs have shapes (K,), (K, K), (K, V) and (T,), with T from 1 to 8. A[i, j] is the
    probability of moving from i to j. The model may hold zeros. δ_t(j) is the joint probability of
    the symbols up to t and the best path that ends in state j at t:

        δ_0(j) = pi[j]·B[j, obs[0]]
        δ_t(j) = B[j, obs[t]]·max_i δ_{t-1}(i)·A[i, j]

    Return δ, of shape (T, K), as plain probabilities: neither rescaled nor logarithms.

    Notes: 11.5.1 and homework 4 (隐马尔科夫模型, Viterbi解码)

    >>> B = np.array([[0.9, 0.1], [0.2, 0.8]])
    >>> viterbi_trellis(np.array([0.5, 0.5]), np.eye(2), B, np.array([0, 1])).round(3)
    array([[0.45 , 0.1  ],
           [0.045, 0.08 ]])
    """
    raise NotImplementedError


def viterbi(
    pi: np.ndarray, A: np.ndarray, B: np.ndarray, obs: np.ndarray
) -> tuple[np.ndarray, float]:
    """Find the most probable path of hidden states by the Viterbi algorithm.

    pi, A, B and obs have shapes (K,), (K, K), (K, V) and (T,), with T ≥ 1. A[i, j] is the
    probability of moving from i to j. The model may hold zeros, but P(obs) is positive.

        δ_0(j) = pi[j]·B[j, obs[0]]
        δ_t(j) = B[j, obs[t]]·max_i δ_{t-1}(i)·A[i, j]

    Remember which i gave each maximum, and follow these pointers back from the best last state.
    T may be 2,000, and then δ is too small for a float.

    Return (path, log_prob). path holds T states, counted from 0, and log_prob is the logarithm of
    the joint probability P(path, obs). If several paths tie, return any of them.

    Notes: 11.5.1 and homework 4 (隐马尔科夫模型, Viterbi解码, 回溯)

    >>> B = np.array([[0.9, 0.1], [0.2, 0.8]])
    >>> path, log_prob = viterbi(np.array([0.5, 0.5]), np.eye(2), B, np.array([0, 1]))
    >>> path, round(log_prob, 3)
    (array([1, 1]), -2.526)
    """
    raise NotImplementedError


def hmm_log_likelihood(pi: np.ndarray, A: np.ndarray, B: np.ndarray, obs: np.ndarray) -> float:
    """Find ln P(obs) under an HMM by the forward algorithm.

    pi, A, B and obs have shapes (K,), (K, K), (K, V) and (T,), with T ≥ 1. A[i, j] is the
    probability of moving from i to j. The model may hold zeros, but P(obs) is positive.

        α_0(j) = pi[j]·B[j, obs[0]]
        α_t(j) = B[j, obs[t]]·Σ_i α_{t-1}(i)·A[i, j]
        P(obs) = Σ_j α_{T-1}(j)

    T may be 2,000, and then α is too small for a float. Rescale it at each step and keep track of
    the scales, or work with logarithms.

    Notes: 11.5.1 and homework 4 (隐马尔科夫模型)

    >>> B = np.array([[0.9, 0.1], [0.2, 0.8]])
    >>> round(hmm_log_likelihood(np.array([0.5, 0.5]), np.eye(2), B, np.array([0, 1])), 3)
    -2.079
    """
    raise NotImplementedError


def hmm_state_posteriors(
    pi: np.ndarray, A: np.ndarray, B: np.ndarray, obs: np.ndarray
) -> np.ndarray:
    """Find P(state at t | all of obs) for every t by the forward-backward algorithm.

    pi, A, B and obs have shapes (K,), (K, K), (K, V) and (T,), with T ≥ 1. A[i, j] is the
    probability of moving from i to j. The model may hold zeros, but P(obs) is positive.

        α_0(j) = pi[j]·B[j, obs[0]]     α_t(j) = B[j, obs[t]]·Σ_i α_{t-1}(i)·A[i, j]
        β_{T-1}(i) = 1                  β_t(i) = Σ_j A[i, j]·B[j, obs[t+1]]·β_{t+1}(j)
        γ_t(i) ∝ α_t(i)·β_t(i)

    Return γ, of shape (T, K). Each row sums to 1. T may be 2,000, so keep both α and β from
    underflowing.

    Notes: 11.5.1 (隐马尔科夫模型), 11.4.1 (后验概率)

    >>> B = np.array([[0.9, 0.1], [0.2, 0.8]])
    >>> hmm_state_posteriors(np.array([0.5, 0.5]), np.eye(2), B, np.array([0, 1])).round(3)
    array([[0.36, 0.64],
           [0.36, 0.64]])
    """
    raise NotImplementedError


def crf_log_probability(scores: np.ndarray, transitions: np.ndarray, y: np.ndarray) -> float:
    """Find the log probability of a label sequence under a linear-chain conditional random field.

    scores has shape (T, K), with T ≥ 1: scores[t, k] is what label k earns at position t.
    transitions has shape (K, K): transitions[i, j] is what label i followed by label j earns. Both
    hold real numbers, not probabilities. y holds T labels, as integers. Its total is

        S(y) = Σ_t scores[t, y_t] + Σ_{t≥1} transitions[y_{t-1}, y_t].

    Return S(y) - ln Z, where Z is the sum of exp S over all K^T label sequences. T may be 200, so
    find Z by a forward recursion. Entries may be as large as ±1,000, where exp overflows.

    Notes: 11.1 (结构预测), 11.3.1 (归一化因子); they do not cover this model (条件随机场)

    >>> round(crf_log_probability(np.zeros((2, 2)), np.eye(2), np.array([1, 1])), 3)
    -1.006
    """
    raise NotImplementedError


def variable_elimination(
    factors: list[tuple[list[str], np.ndarray]],
    query: str,
    evidence: dict[str, int],
    order: list[str],
) -> np.ndarray:
    """Find P(query | evidence) by summing out one variable at a time.

    The joint distribution is proportional to the product of the factors. Each is a pair
    (scope, table): axis k of table belongs to the variable scope[k]. evidence maps the observed
    variables to their states. It may be empty, has positive probability and never holds the query.
    order lists all the variables that are neither observed nor the query.

    1. Fix the observed variables at their states. This may leave a factor with no variables.
    2. For each variable of order in turn, replace the factors that mention it by their product,
       summed over that variable.
    3. Multiply the remaining factors, and normalise.

    Return one probability for each state of the query. There may be 24 variables, which is too
    many for a joint table, but the given order keeps every product small.

    Notes: 11.4.2 (变量消去法)

    >>> factors = [(["A"], np.array([0.5, 0.5])), (["A", "B"], np.array([[0.9, 0.1], [0.7, 0.3]]))]
    >>> variable_elimination(factors, "A", {"B": 1}, []).round(3)
    array([0.25, 0.75])
    """
    raise NotImplementedError


def tree_belief_propagation(
    unary: np.ndarray, edges: list[tuple[int, int]], pairwise: np.ndarray
) -> np.ndarray:
    """Find every marginal of a tree-shaped Markov random field by passing messages.

    The nodes 0, ..., D - 1 have K states each, and D is from 2 to 40. unary has shape (D, K). The
    D - 1 edges form a tree, and come in any order, with either end first. pairwise has shape
    (D - 1, K, K). If edges[e] is (i, j), then ψ_ij(a, b) = ψ_ji(b, a) = pairwise[e, a, b] is the
    potential of node i in state a with node j in state b. It is positive and need not be symmetric.
    unary may hold zeros, which is how a node is observed, but no row is all zeros.

    The joint distribution is proportional to the product of all these potentials. The message from
    i to its neighbour j, and the marginal of i, are

        m_ij(b) = Σ_a unary[i, a]·ψ_ij(a, b)·Π_k m_ki(a),  over the neighbours k of i other than j,
        p(x_i = a) ∝ unary[i, a]·Π_k m_ki(a),              over all the neighbours k of i.

    Return the exact marginals, of shape (D, K). Each row sums to 1.

    Notes: 11.4.1 (信念传播)

    >>> unary = np.array([[1.0, 0.0], [1.0, 1.0]])
    >>> tree_belief_propagation(unary, [(0, 1)], np.array([[[3.0, 1.0], [2.0, 2.0]]])).round(3)
    array([[1.  , 0.  ],
           [0.75, 0.25]])
    """
    raise NotImplementedError


def baum_welch(
    pi: np.ndarray, A: np.ndarray, B: np.ndarray, obs: np.ndarray, steps: int = 1
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Improve an HMM on one sequence by Baum-Welch, its EM algorithm.

    pi, A, B and obs have shapes (K,), (K, K), (K, V) and (T,), with T ≥ 2. The model may hold
    zeros, but P(obs) is positive. One step first finds, under the current model,

        γ_t(i) = P(state i at t | obs)                          ∝ α_t(i)·β_t(i)
        ξ_t(i, j) = P(state i at t and state j at t + 1 | obs)
                  ∝ α_t(i)·A[i, j]·B[j, obs[t+1]]·β_{t+1}(j)

    with α and β as in hmm_state_posteriors. Each γ_t and each ξ_t sums to 1. Then it sets

        pi[i] = γ_0(i)
        A[i, j] = Σ_t ξ_t(i, j) / Σ_t γ_t(i),                   over t = 0, ..., T - 2
        B[i, v] = Σ_{t: obs[t] = v} γ_t(i) / Σ_t γ_t(i),        over t = 0, ..., T - 1

    There is no smoothing, so a symbol that is never seen gets probability 0. If a divisor is 0,
    as for a state that cannot be reached, keep that row of A or B as it was. T may be 600, which is
    enough for underflow. Return (pi, A, B) after exactly `steps` steps, where steps ≥ 1.

    Notes: 11.5.1 (隐马尔科夫模型), 11.1.1 (参数学习)

    >>> A = np.full((2, 2), 0.5)
    >>> baum_welch(np.array([0.5, 0.5]), A, np.eye(2), np.array([0, 0, 1, 0]))[1].round(3)
    array([[0.5, 0.5],
           [1. , 0. ]])
    """
    raise NotImplementedError


def chow_liu_tree(X: np.ndarray) -> tuple[list[tuple[int, int]], float]:
    """Learn how measurements of real wines and digits depend on each other, as a Chow-Liu tree.

    X has shape (N, d), with d ≥ 2, and holds integer states. Columns may differ in their numbers of
    states, and one may be constant. Of all tree-shaped networks over the columns, the one of
    greatest likelihood is the spanning tree with the largest total mutual information

        I(i, j) = Σ_{a, b} p(a, b)·ln(p(a, b) / (p(a)·p(b))).

    Here p(a, b) is the fraction of samples with state a in column i and state b in column j, and
    p(a) and p(b) are its marginals. There is no smoothing, and a term with p(a, b) = 0 is 0. One
    way to find the tree is to start from any column, and keep adding the best edge that joins a new
    column to it.

    Return (edges, information): the d - 1 edges as pairs of column numbers, and the sum of I over
    them. The edges may come in any order, with either end first. If trees tie, return any of them.

    Notes: 11.1.1 (结构学习)

    >>> edges, information = chow_liu_tree(np.array([[0, 1], [1, 0]]))
    >>> sorted(edges[0]), round(information, 3)
    ([0, 1], 0.693)
    """
    raise NotImplementedError
