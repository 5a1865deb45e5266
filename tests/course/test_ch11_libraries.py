"""Chapter 11's references against networkx, hmmlearn, scikit-learn and plain enumeration."""

from itertools import combinations, product
from math import prod

import networkx as nx
import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import CategoricalNB

from reference import ch11_graphical_models as reference
from tests.public.ch11_graphical_models_data import wine_thirds


def random_graph(seed, density):
    return nx.relabel_nodes(nx.gnp_random_graph(8, density, seed=seed), str)


@pytest.mark.parametrize("seed", range(5))
def test_separation_and_blankets(seed):
    rng, skeleton = np.random.default_rng(seed), random_graph(seed, 0.3)
    edges = [tuple(sorted(edge)) for edge in skeleton.edges]
    graph = nx.DiGraph(edges)
    graph.add_nodes_from(skeleton)
    for x, y in combinations(graph, 2):
        given = [node for node in graph if node not in (x, y) and rng.random() < 0.3]
        expected = nx.is_d_separator(graph, {x}, {y}, set(given))
        assert reference.d_separated(edges, x, y, given) == expected
    for node, neighbours in nx.moral_graph(graph).adjacency():
        assert reference.markov_blanket(edges, node) == set(neighbours)


@pytest.mark.parametrize("density", [0.1, 0.5, 0.8])
def test_cliques(density):
    graph = random_graph(0, density)
    cliques = reference.maximal_cliques(list(graph), list(graph.edges))
    assert sorted(map(sorted, cliques)) == sorted(map(sorted, nx.find_cliques(graph)))


def test_tables_of_naive_bayes():
    x, y = wine_thirds().T[:2]
    tables = reference.learn_network_tables(
        {"y": [], "x": ["y"]}, {"x": 3, "y": 3}, {"x": x, "y": y}, 0.5
    )
    model = CategoricalNB(alpha=0.5).fit(x[:, None], y)
    assert_allclose(tables["x"], np.exp(model.feature_log_prob_[0]))


def test_inference_by_enumeration():
    rng = np.random.default_rng(0)
    edges = [(1, 0), (1, 2), (3, 1), (3, 4)]
    unary, pairwise = rng.random((5, 3)), rng.random((4, 3, 3))
    factors = [([str(i)], row) for i, row in enumerate(unary)]
    factors += [([str(i), str(j)], table) for (i, j), table in zip(edges, pairwise, strict=True)]
    joint = np.zeros([3] * 5)
    for x in np.ndindex(joint.shape):
        joint[x] = prod(table[tuple(x[int(v)] for v in scope)] for scope, table in factors)

    assert_allclose(reference.partition_function(factors), joint.sum())
    marginals = [np.moveaxis(joint, i, 0).reshape(3, -1).sum(axis=1) for i in range(5)]
    beliefs = reference.tree_belief_propagation(unary, edges, pairwise)
    assert_allclose(beliefs, marginals / joint.sum())
    posterior = reference.variable_elimination(factors, "0", {"4": 2}, ["2", "3", "1"])
    assert_allclose(posterior, joint[..., 2].sum(axis=(1, 2, 3)) / joint[..., 2].sum())


def test_crf_by_enumeration():
    rng = np.random.default_rng(0)
    scores, transitions = rng.normal(size=(4, 3)), rng.normal(size=(3, 3))
    sequences = np.array(list(product(range(3), repeat=4)))
    totals = [scores[range(4), y].sum() + transitions[y[:-1], y[1:]].sum() for y in sequences]
    answers = [reference.crf_log_probability(scores, transitions, y) for y in sequences]
    assert_allclose(answers, totals - logsumexp(totals))


@pytest.mark.parametrize("T", [8, 2000])
def test_hmm(T):
    rng = np.random.default_rng(T)
    pi, A, B = rng.dirichlet([2] * 3), rng.dirichlet([2] * 3, 3), rng.dirichlet([2] * 4, 3)
    obs = rng.integers(4, size=T)
    model = CategoricalHMM(3, n_features=4, init_params="", n_iter=3, tol=-np.inf)
    model.startprob_, model.transmat_, model.emissionprob_ = pi.copy(), A.copy(), B.copy()
    column = obs[:, None]

    assert_allclose(reference.hmm_log_likelihood(pi, A, B, obs), model.score(column))
    assert_allclose(reference.hmm_state_posteriors(pi, A, B, obs), model.predict_proba(column))
    path, log_prob = reference.viterbi(pi, A, B, obs)
    assert_allclose(log_prob, model.decode(column)[0])
    steps = [pi[path[0]], *A[path[:-1], path[1:]], *B[path, obs]]
    assert_allclose(np.log(steps).sum(), log_prob)
    best = reference.viterbi_trellis(pi, A, B, obs[:8])[-1].max()
    assert_allclose(np.log(best), model.decode(column[:8])[0])

    model.fit(column)
    expected = model.startprob_, model.transmat_, model.emissionprob_
    for ours, theirs in zip(reference.baum_welch(pi, A, B, obs, 3), expected, strict=True):
        assert_allclose(ours, theirs, rtol=1e-6)


def test_chow_liu():
    X, graph = wine_thirds(), nx.Graph()
    for i, j in combinations(range(X.shape[1]), 2):
        graph.add_edge(i, j, weight=mutual_info_score(X[:, i], X[:, j]))
    tree = nx.maximum_spanning_tree(graph)
    edges, information = reference.chow_liu_tree(X)
    assert sorted(map(sorted, edges)) == sorted(map(sorted, tree.edges))
    assert_allclose(information, tree.size("weight"))
