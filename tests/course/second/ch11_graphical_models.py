"""Model-written second solutions, from the stubs alone."""

import math
import random
from collections import Counter
from itertools import combinations, product

import numpy as np


def hmm_parameter_counts(K, V):
    return [K, K * K, K * V], [K - 1, K * K - K, K * V - K]


def network_parameter_counts(parents, n_states):
    counts = {}
    for name in sorted(parents, reverse=True):
        counts[name] = n_states[name] - 1
        for parent in parents[name]:
            counts[name] *= n_states[parent]
    return counts


def network_joint_probability(parents, tables, states):
    probability = 1.0
    for name in reversed(list(parents)):
        row = tables[name]
        for parent in parents[name]:
            row = row[states[parent]]
        probability *= row[states[name]]
    return probability


def markov_blanket(edges, node):
    blanket = set()
    for parent, child in edges:
        if child == node:
            blanket.add(parent)
        if parent == node:
            blanket.add(child)
            blanket.update(other for other, shared in edges if shared == child)
    return blanket - {node}


def learn_network_tables(parents, n_states, data, alpha=0.0):
    tables = {}
    for name in sorted(parents):
        s = n_states[name]
        seen = Counter(zip(*(data[v] for v in [*parents[name], name]), strict=True))
        table = np.zeros([n_states[p] for p in parents[name]] + [s])
        for u in product(*(range(n_states[p]) for p in parents[name])):
            counts = [seen[(*u, x)] for x in range(s)]
            total = sum(counts)
            table[u] = [(c + alpha) / (total + s * alpha) if total else 1 / s for c in counts]
        tables[name] = table
    return tables


def _sizes(factors):
    return {v: table.shape[k] for scope, table in factors for k, v in enumerate(scope)}


def partition_function(factors):
    sizes = _sizes(factors)
    Z = 0.0
    for states in product(*(range(size) for size in sizes.values())):
        x = dict(zip(sizes, states, strict=True))
        Z += math.prod(table[tuple(x[v] for v in scope)] for scope, table in factors)
    return Z


def ising_mean_field(J, h, start, sweeps):
    m = [float(value) for value in start]
    for _ in range(sweeps):
        for i in range(len(m)):
            m[i] = math.tanh(h[i] + sum(J[i, j] * m[j] for j in range(len(m))))
    return np.array(m)


def maximal_cliques(nodes, edges):
    joined = set(edges) | {(b, a) for a, b in edges}
    found = []
    for size in range(len(nodes), 0, -1):
        for group in combinations(nodes[::-1], size):
            complete = all(pair in joined for pair in combinations(group, 2))
            if complete and not any(set(group) < clique for clique in found):
                found.append(set(group))
    return found


def d_separated(edges, x, y, given):
    def opened(node):
        return node in given or any(opened(child) for parent, child in edges if parent == node)

    def reaches(path):
        if len(path) >= 3:
            before, m, after = path[-3:]
            collider = (before, m) in edges and (after, m) in edges
            blocked = not opened(m) if collider else m in given
            if blocked:
                return False
        if path[-1] == y:
            return True
        onward = [b for a, b in edges if a == path[-1]] + [a for a, b in edges if b == path[-1]]
        return any(reaches([*path, node]) for node in onward if node not in path)

    return not reaches([x])


def ancestral_samples(parents, tables, n, seed):
    generator = random.Random(seed)

    def draw(name, sample):
        if name not in sample:
            row = tables[name][tuple(draw(parent, sample) for parent in parents[name])]
            sample[name] = generator.choices(range(len(row)), weights=row)[0]
        return sample[name]

    samples = [{} for _ in range(n)]
    return {name: np.array([draw(name, sample) for sample in samples]) for name in parents}


def viterbi_trellis(pi, A, B, obs):
    states = range(len(pi))
    rows = [[pi[j] * B[j, obs[0]] for j in states]]
    for v in obs[1:]:
        rows.append([max(rows[-1][i] * A[i, j] * B[j, v] for i in states) for j in states])
    return np.array(rows)


def _ln(p):
    return math.log(p) if p > 0 else -math.inf


def _log_sum(values):
    top = max(values)
    return top if top == -math.inf else top + math.log(sum(math.exp(v - top) for v in values))


def viterbi(pi, A, B, obs):
    states = range(len(pi))
    best = [(_ln(pi[j] * B[j, obs[0]]), [j]) for j in states]
    for v in obs[1:]:
        extended = []
        for j in states:
            score, i = max((best[i][0] + _ln(A[i, j]), i) for i in states)
            extended.append((score + _ln(B[j, v]), [*best[i][1], j]))
        best = extended
    score, path = max(best)
    return np.array(path), score


def _forward(pi, A, B, obs):
    states = range(len(pi))
    rows = [[_ln(pi[j] * B[j, obs[0]]) for j in states]]
    for v in obs[1:]:
        last = rows[-1]
        rows.append([_log_sum([last[i] + _ln(A[i, j] * B[j, v]) for i in states]) for j in states])
    return np.array(rows)


def _backward(A, B, obs):
    states = range(len(A))
    rows = [[0.0] * len(A)]
    for v in reversed(obs[1:]):
        last = rows[-1]
        rows.append([_log_sum([last[j] + _ln(A[i, j] * B[j, v]) for j in states]) for i in states])
    return np.array(rows[::-1])


def hmm_log_likelihood(pi, A, B, obs):
    return _log_sum(_forward(pi, A, B, obs)[-1])


def hmm_state_posteriors(pi, A, B, obs):
    joint = _forward(pi, A, B, obs) + _backward(A, B, obs)
    return np.array([np.exp(row - _log_sum(row)) for row in joint])


def crf_log_probability(scores, transitions, y):
    T, K = scores.shape
    total = sum(scores[t, y[t]] for t in range(T))
    total += sum(transitions[y[t - 1], y[t]] for t in range(1, T))
    tail = scores[-1]
    for t in range(T - 2, -1, -1):
        tail = [scores[t, i] + _log_sum(transitions[i] + tail) for i in range(K)]
    return total - _log_sum(tail)


def variable_elimination(factors, query, evidence, order):
    sizes = _sizes(factors)

    def value(group, x):
        x = x | evidence
        return math.prod(table[tuple(x[v] for v in scope)] for scope, table in group)

    for name in order:
        used = [factor for factor in factors if name in factor[0]]
        factors = [factor for factor in factors if name not in factor[0]]
        kept = sorted({v for scope, _ in used for v in scope} - {name} - set(evidence))
        table = np.zeros([sizes[v] for v in kept])
        for states in np.ndindex(table.shape):
            x = dict(zip(kept, states, strict=True))
            table[states] = sum(value(used, x | {name: s}) for s in range(sizes[name]))
        factors.append((kept, table))
    odds = [value(factors, {query: s}) for s in range(sizes[query])]
    return np.array(odds) / sum(odds)


def tree_belief_propagation(unary, edges, pairwise):
    links = [{} for _ in unary]
    for (i, j), table in zip(edges, pairwise, strict=True):
        links[i][j], links[j][i] = table, table.T

    def gathered(i, without):
        belief = unary[i]
        for k in links[i]:
            if k != without:
                belief = belief * (links[i][k] @ gathered(k, i))
        return belief / sum(belief)

    return np.array([gathered(i, None) for i in range(len(unary))])


def baum_welch(pi, A, B, obs, steps=1):
    if steps == 0:
        return pi, A, B
    alpha, beta = _forward(pi, A, B, obs), _backward(A, B, obs)
    evidence = _log_sum(alpha[-1])
    gamma = np.exp(alpha + beta - evidence)
    moves, emissions = np.zeros(A.shape), np.zeros(B.shape)
    for t, v in enumerate(obs):
        emissions[:, v] += gamma[t]
    for t in range(len(obs) - 1):
        for i, j in np.ndindex(A.shape):
            link = _ln(A[i, j] * B[j, obs[t + 1]])
            moves[i, j] += math.exp(alpha[t, i] + link + beta[t + 1, j] - evidence)
    new_A = [row / sum(row) if sum(row) > 0 else A[i] for i, row in enumerate(moves)]
    new_B = [row / sum(row) if sum(row) > 0 else B[i] for i, row in enumerate(emissions)]
    return baum_welch(gamma[0], np.array(new_A), np.array(new_B), obs, steps - 1)


def chow_liu_tree(X):
    def entropy(values):
        return -sum(c / len(X) * math.log(c / len(X)) for c in Counter(values).values())

    columns = X.T.tolist()
    candidates = []
    for i, j in combinations(range(len(columns)), 2):
        both = entropy(zip(columns[i], columns[j], strict=True))
        candidates.append((entropy(columns[i]) + entropy(columns[j]) - both, j, i))
    part = list(range(len(columns)))
    edges, information = [], 0.0
    for gain, j, i in sorted(candidates, reverse=True):
        if part[i] != part[j]:
            part = [part[i] if p == part[j] else p for p in part]
            edges.append((j, i))
            information += gain
    return edges[::-1], information
