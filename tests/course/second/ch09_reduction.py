"""Model-written second solutions, from the stubs alone."""

import heapq
import math
import statistics
from itertools import permutations

import numpy as np


def correlation_filter(X, y, m):
    scores = []
    for column in X.T.tolist():
        constant = len(set(column)) == 1
        scores.append(0.0 if constant else abs(statistics.correlation(column, y.tolist())))
    ranking = sorted(range(len(scores)), key=lambda j: (scores[j], j), reverse=True)
    return np.array(scores), np.array(ranking[:m])


def explained_variance(X, share):
    values = [s**2 for s in np.linalg.svd(X - sum(X) / len(X), compute_uv=False)]
    values += [0.0] * (X.shape[1] - len(values))
    ratios = [value / sum(values) for value in values]
    m = 1
    while sum(ratios[:m]) < share:
        m += 1
    return np.array(ratios), m


def _pca(X, queries, m):
    mean = sum(X) / len(X)
    _, singular, rows = np.linalg.svd(X - mean, full_matrices=False)
    Y = [[-rows[j] @ (q - mean) for j in range(m)] for q in queries]
    return singular[:m] ** 2 / len(X), np.array(Y)


def pca_project(X, queries, m):
    return _pca(X, queries, m)


def _leading(matrix, m):
    values, vectors = np.linalg.eig(matrix)
    order = sorted(range(len(values)), key=lambda j: -values[j].real)[:m]
    return values[order].real, vectors[:, order].real


def _scatters(X, y):
    Sw, Sb = 0, 0
    overall = sum(X) / len(X)
    for label in set(y):
        group = X[y == label]
        centre = sum(group) / len(group)
        Sw = Sw + sum(np.outer(x - centre, x - centre) for x in group)
        Sb = Sb + len(group) * np.outer(centre - overall, centre - overall)
    return Sw / len(X), Sb / len(X)


def lda_subspace(X, y, m):
    Sw, Sb = _scatters(X, y)
    return -3 * _leading(np.linalg.inv(Sw) @ Sb, m)[1][:, ::-1]


def _mds(D, m):
    N = len(D)
    S = D**2
    B = np.zeros((N, N))
    means = [statistics.fmean(row) for row in S]
    overall = statistics.fmean(means)
    for i in range(N):
        for j in range(N):
            B[i, j] = (means[i] + means[j] - S[i, j] - overall) / 2
    values, vectors = np.linalg.eigh(B)
    columns = [-math.sqrt(max(values[j], 0)) * vectors[:, j] for j in range(N - m, N)]
    return np.array(columns).T


def classical_mds(D, m):
    return _mds(D, m)


def _centre(K, rows):
    means = [statistics.fmean(row) for row in K]
    overall = statistics.fmean(means)
    out = []
    for row in rows:
        own = statistics.fmean(row)
        out.append([row[j] - own - means[j] + overall for j in range(len(K))])
    return np.array(out)


def centre_kernel_rows(K, rows):
    return _centre(K, rows)


def kernel_pca_project(X, queries, m, sigma):
    def kernel(points):
        return [[math.exp(-((math.dist(a, b) / sigma) ** 2) / 2) for b in X] for a in points]

    U, values, _ = np.linalg.svd(_centre(kernel(X), kernel(X)))
    centred = _centre(kernel(X), kernel(queries))
    return np.array([[-row @ U[:, j] / math.sqrt(values[j]) for j in range(m)] for row in centred])


def _nearest(X, i, k):
    return sorted((j for j in range(len(X)) if j != i), key=lambda j: math.dist(X[i], X[j]))[:k]


def _paths(X, k):
    N = len(X)
    links = [{} for _ in range(N)]
    for i in range(N):
        for j in _nearest(X, i, k):
            links[i][j] = links[j][i] = math.dist(X[i], X[j])
    out = []
    for source in range(N):
        found, queue = {}, [(0.0, source)]
        while queue:
            length, i = heapq.heappop(queue)
            if i not in found:
                found[i] = length
                for j, step in links[i].items():
                    heapq.heappush(queue, (length + step, j))
        out.append([found.get(j, -1.0) for j in range(N)])
    return np.array(out)


def geodesic_distances(X, k):
    return _paths(X, k)


def isomap_embedding(X, k, m):
    return _mds(_paths(X, k), m)


def lle_weights(X, k, reg):
    W = np.zeros((len(X), len(X)))
    for i, x in enumerate(X):
        near = _nearest(X, i, k)
        G = np.array([[(X[a] - x) @ (X[b] - x) for b in near] for a in near])
        inverse = np.linalg.inv(G + reg * np.trace(G) * np.eye(k))
        for a, j in enumerate(near):
            W[i, j] = inverse[a].sum() / inverse.sum()
    return W


def lle_embedding(W, m):
    N = len(W)
    rows = np.linalg.svd(np.eye(N) - W)[2]
    return -math.sqrt(N) * rows[N - 1 - m : N - 1].T


def laplacian_eigenmap(W, m):
    degrees = [sum(row) for row in W]
    values, vectors = np.linalg.eig(np.linalg.inv(np.diag(degrees)) @ (np.diag(degrees) - W))
    columns = []
    for j in np.argsort(values.real)[1 : m + 1]:
        # Rounding can turn a repeated eigenvalue into a complex pair.
        v = vectors[:, j].real + vectors[:, j].imag
        for u in columns:
            v = v - sum(u * degrees * v) * u
        columns.append(v / math.sqrt(sum(v * degrees * v)))
    return np.array(columns[::-1]).T


def tsne_affinities(X, perplexity):
    N = len(X)
    C = []
    for i in range(N):
        squares = [math.dist(X[i], X[j]) ** 2 for j in range(N) if j != i]
        least = min(squares)
        low, high = 0.001, 1000.0
        for _ in range(200):
            sigma = (low + high) / 2
            odds = [math.exp((least - s) / (2 * sigma**2)) for s in squares]
            total = sum(odds)
            row = [odd / total for odd in odds]
            reached = 2 ** -sum(p * math.log2(p) for p in row if p > 0)
            if abs(reached - perplexity) < 1e-5:
                break
            low, high = (sigma, high) if reached < perplexity else (low, sigma)
        C.append([*row[:i], 0.0, *row[i:]])
    P = [[(C[i][j] + C[j][i]) / (2 * N) for j in range(N)] for i in range(N)]
    return np.array(C), np.array(P)


def tsne_cost_and_gradient(P, Y):
    t = {(i, j): 1 / (1 + math.dist(Y[i], Y[j]) ** 2) for i, j in permutations(range(len(Y)), 2)}
    total = math.fsum(t.values())
    cost, gradient = 0.0, np.zeros(Y.shape)
    for i, j in t:
        q = t[i, j] / total
        if P[i, j] > 0:
            cost += P[i, j] * (math.log(P[i, j]) - math.log(q))
        gradient[i] += 4 * (P[i, j] - q) * t[i, j] * (Y[i] - Y[j])
    return cost, gradient


def fisher_digit_map(X, y, queries, n_components, m):
    reduced = _pca(X, X, n_components)[1]
    asked = _pca(X, queries, n_components)[1]
    Sw, Sb = _scatters(reduced, y)
    directions = [w / math.sqrt(w @ Sw @ w) for w in _leading(np.linalg.inv(Sw) @ Sb, m)[1].T]
    return np.array([[w @ z for w in reversed(directions)] for z in asked])
