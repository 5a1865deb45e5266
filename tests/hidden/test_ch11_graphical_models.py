"""Hidden cases of chapter 11: probabilistic graphical models."""

from itertools import combinations

import numpy as np
import pytest

from exercises.ch11_graphical_models import (
    ancestral_samples,
    baum_welch,
    chow_liu_tree,
    crf_log_probability,
    d_separated,
    hmm_log_likelihood,
    hmm_parameter_counts,
    hmm_state_posteriors,
    ising_mean_field,
    learn_network_tables,
    markov_blanket,
    maximal_cliques,
    network_joint_probability,
    network_parameter_counts,
    partition_function,
    tree_belief_propagation,
    variable_elimination,
    viterbi,
    viterbi_trellis,
)
from grader import case_rng, expect
from reference import ch11_graphical_models as reference
from tests.hidden.variation import distribution
from tests.public.ch11_graphical_models_data import (
    FIELD_EDGES,
    FIELD_NODES,
    FOUR_NODES,
    FRUIT,
    SIX_NODES,
    STUDENT,
    STUDENT_TABLES,
    SYMPTOMS,
    check_samples,
    digit_patch,
    edges_of,
    factors_of,
    wine_thirds,
)

pytestmark = pytest.mark.copy_arguments

NETWORKS = {"four": FOUR_NODES, "six": SIX_NODES, "student": STUDENT, "symptoms": SYMPTOMS}


def shuffled(rng, items):
    items = list(items)
    return [items[i] for i in rng.permutation(len(items))]


def either_way(rng, edges):
    """Undirected edges in a random order, each with a random end first."""
    return [tuple(shuffled(rng, edge)) for edge in shuffled(rng, edges)]


def new_names(rng, n):
    """Names of several characters, whose alphabetical order means nothing."""
    return [f"N{i}" for i in 10 + rng.permutation(90)[:n]]


def renamed(rng, parents):
    """The network under new names, its children before their parents, and the map to them."""
    name = dict(zip(parents, new_names(rng, len(parents)), strict=True))
    return {name[n]: [name[p] for p in shuffled(rng, parents[n])] for n in reversed(parents)}, name


def network(rng, which):
    """A network of the notes by its name, or a fresh one by its number of nodes."""
    if which in NETWORKS:
        return renamed(rng, NETWORKS[which])[0]
    parents = {i: shuffled(rng, range(i))[: rng.integers(1, 4)] for i in range(which)}
    return renamed(rng, parents)[0]


def state_counts(rng, names, choices=(2, 3, 4)):
    sizes = rng.permutation(np.resize(choices, len(names))).tolist()
    return dict(zip(shuffled(rng, names), sizes, strict=True))


def random_tables(rng, parents, sizes, power=1):
    """A table for each node. A higher power makes its rows less alike."""
    tables = {}
    for node in shuffled(rng, parents):
        weights = distribution(rng, *(sizes[name] for name in [*parents[node], node])) ** power
        tables[node] = weights / weights.sum(axis=-1, keepdims=True)
    return tables


def random_factors(rng, scopes, choices=(2, 3, 4)):
    """Positive potentials over scopes written as "ab bc", under new names."""
    letters = sorted(set("".join(scopes)))
    name = dict(zip(letters, new_names(rng, len(letters)), strict=True))
    sizes = state_counts(rng, letters, choices)
    factors = [
        ([name[v] for v in scope], rng.uniform(0.2, 2, [sizes[v] for v in scope]))
        for scope in shuffled(rng, scopes)
    ]
    return factors, name


@pytest.mark.exercise("hmm_parameter_counts")
@pytest.mark.parametrize("K, V", [(2, 30), (5, 12), (15, 3), (21, 500), (40, 8), (100, 2000)])
def test_hmm_sizes(K, V):
    """Models of other sizes."""
    K, V = (case_rng().integers(1, 5, 2) + [K, V]).tolist()
    expected = reference.hmm_parameter_counts(K, V)
    expect.equal(hmm_parameter_counts(K, V), expected, ("entries", "free"))


@pytest.mark.exercise("network_parameter_counts")
@pytest.mark.parametrize("which", [*NETWORKS, 5, 9])
def test_network_sizes(which):
    """Networks whose nodes have unequal numbers of states."""
    rng = case_rng()
    parents = network(rng, which)
    sizes = state_counts(rng, parents, (2, 3, 4, 5))
    expected = reference.network_parameter_counts(parents, sizes)
    expect.equal(network_parameter_counts(parents, sizes), expected, "counts")


def check_joint(parents, tables, states):
    answer = network_joint_probability(parents, tables, states)
    expected = reference.network_joint_probability(parents, tables, states)
    expect.close(answer, expected, "the probability", atol=1e-15)


@pytest.mark.exercise("network_joint_probability")
@pytest.mark.parametrize("which", [*NETWORKS, 8])
def test_joint_probabilities(which):
    """Several assignments under random tables."""
    rng = case_rng()
    parents = network(rng, which)
    sizes = state_counts(rng, parents)
    tables = random_tables(rng, parents, sizes)
    for _ in range(3):
        check_joint(parents, tables, {name: int(rng.integers(s)) for name, s in sizes.items()})


@pytest.mark.exercise("network_joint_probability", edge="a table with zeros")
def test_impossible_assignment():
    """One assignment is impossible, and another is not."""
    rng = case_rng()
    tables = {"A": distribution(rng, 3), "B": distribution(rng, 3, 2)}
    tables["B"][1] = 0, 1
    for b in range(2):
        check_joint({"B": ["A"], "A": []}, tables, {"A": 1, "B": b})


def check_blankets(edges, nodes):
    for node in nodes:
        expected = reference.markov_blanket(edges, node)
        expect.same_set(markov_blanket(edges, node), expected, f"the blanket of {node}")


@pytest.mark.exercise("markov_blanket")
@pytest.mark.parametrize("which", ["six", "student", "symptoms", 7, 10])
def test_blankets(which):
    """Several nodes of one network."""
    rng = case_rng()
    parents = network(rng, which)
    check_blankets(shuffled(rng, edges_of(parents)), shuffled(rng, parents)[:6])


@pytest.mark.exercise("markov_blanket", edge="a node that is in no edge")
def test_lone_blanket():
    """An isolated node, and a connected one."""
    parent, child, alone = new_names(case_rng(), 3)
    check_blankets([(parent, child)], [alone, child])


def check_tables(parents, sizes, data, alpha):
    expected = reference.learn_network_tables(parents, sizes, data, alpha)
    expect.close(learn_network_tables(parents, sizes, data, alpha), expected, "tables")


@pytest.mark.exercise("learn_network_tables")
@pytest.mark.parametrize("which, alpha", [("four", 0), ("student", 0), ("six", 1), ("four", 0.5)])
def test_learnt_tables(which, alpha):
    """Enough samples to show every setting of the parents."""
    rng = case_rng()
    parents = network(rng, which)
    sizes = state_counts(rng, parents, (2, 3))
    data = {name: rng.integers(s, size=200) for name, s in sizes.items()}
    check_tables(parents, sizes, data, float(alpha))


@pytest.mark.exercise("learn_network_tables", edge="a state or a setting that never occurs")
@pytest.mark.parametrize("alpha", [0.0, 2.0])
def test_unseen_settings(alpha):
    """The data never show the last state of any node."""
    rng = case_rng()
    parents = network(rng, "four")
    sizes = state_counts(rng, parents, (3, 4))
    data = {name: rng.integers(s - 1, size=12) for name, s in sizes.items()}
    check_tables(parents, sizes, data, alpha)


@pytest.mark.exercise("partition_function")
@pytest.mark.parametrize(
    "scopes", ["ab bc", "ab bc cd da", "ab ac bd bef ce", "cab dcb a d", "ab cd e"]
)
def test_partition_functions(scopes):
    """Chains, loops, cliques and separate parts."""
    factors, _ = random_factors(case_rng(), scopes.split())
    expect.close(partition_function(factors), reference.partition_function(factors), "Z")


@pytest.mark.exercise("partition_function", edge="two factors with the same scope")
def test_repeated_scope():
    """A scope that occurs twice, and a potential of 0."""
    factors, _ = random_factors(case_rng(), ["ab", "ab", "cb", "c"])
    factors[0][1].flat[0] = 0
    expect.close(partition_function(factors), reference.partition_function(factors), "Z")


def ising(rng, D):
    """Couplings weak enough that rounding errors never grow."""
    upper = np.triu(rng.uniform(0.4, 1, (D, D)) * rng.choice([-1, 1], (D, D)), 1) / np.sqrt(D)
    return upper + upper.T, rng.normal(scale=0.5, size=D)


@pytest.mark.exercise("ising_mean_field")
@pytest.mark.parametrize("D, sweeps", [(2, 1), (5, 1), (4, 2), (8, 3), (6, 25)])
def test_mean_field(D, sweeps):
    """Random models, for few sweeps and for many."""
    rng = case_rng()
    arguments = *ising(rng, D), rng.uniform(-1, 1, D), sweeps
    expect.close(ising_mean_field(*arguments), reference.ising_mean_field(*arguments), "m")


@pytest.mark.exercise("ising_mean_field", edge="a start of integers")
def test_integer_start():
    """A start of ±1 as integers."""
    rng = case_rng()
    arguments = *ising(rng, 5), rng.choice([-1, 1], 5), 2
    expect.close(ising_mean_field(*arguments), reference.ising_mean_field(*arguments), "m")


@pytest.mark.exercise("ising_mean_field", edge="zero sweeps")
def test_no_sweeps():
    """No sweeps at all."""
    rng = case_rng()
    start = rng.uniform(-1, 1, 4)
    expect.close(ising_mean_field(*ising(rng, 4), start, 0), start, "m")


def check_cliques(rng, nodes, edges):
    name = dict(zip(nodes, new_names(rng, len(nodes)), strict=True))
    nodes = shuffled(rng, name.values())
    edges = either_way(rng, [(name[a], name[b]) for a, b in edges])
    expected = reference.maximal_cliques(nodes, edges)
    expect.same_set_of_sets(maximal_cliques(nodes, edges), expected, "the cliques")


@pytest.mark.exercise("maximal_cliques")
def test_field_renamed():
    """The graph of the notes under other names."""
    check_cliques(case_rng(), FIELD_NODES, FIELD_EDGES)


@pytest.mark.exercise("maximal_cliques")
@pytest.mark.parametrize("n, n_edges", [(5, 10), (6, 12), (8, 22), (10, 37)])
def test_fresh_graphs(n, n_edges):
    """Dense graphs with large, overlapping cliques."""
    rng = case_rng()
    check_cliques(rng, range(n), shuffled(rng, combinations(range(n), 2))[:n_edges])


@pytest.mark.exercise("maximal_cliques", edge="a node with no edges")
@pytest.mark.parametrize("n, edges", [(1, []), (6, [(0, 1), (1, 2), (2, 3), (3, 0)])])
def test_lone_nodes(n, edges):
    """Some nodes have no edges."""
    check_cliques(case_rng(), range(n), edges)


def check_separations(rng, edges, questions):
    """Each question is (x, y, given), with one letter for each node."""
    letters = sorted(set("".join([*edges, *map("".join, questions)])))
    name = dict(zip(letters, new_names(rng, len(letters)), strict=True))
    edges = [(name[parent], name[child]) for parent, child in shuffled(rng, edges)]
    for x, y, given in questions:
        arguments = edges, *shuffled(rng, [name[x], name[y]]), [name[g] for g in given]
        expect.equal(d_separated(*arguments), reference.d_separated(*arguments), "the answer")


@pytest.mark.exercise("d_separated")
def test_symptoms_renamed():
    """The network of the homework under other names, with other questions."""
    edges = ["sf", "sd", "fc", "fh", "dh", "hz", "dn", "zn"]
    questions = [("c", "n", "f"), ("c", "n", "h"), ("f", "d", "s"), ("f", "d", "sh")]
    check_separations(case_rng(), edges, [*questions, ("s", "n", "dz"), ("s", "z", "f")])


@pytest.mark.exercise("d_separated")
def test_long_path():
    """One long path with two colliders on it."""
    questions = [("a", "g", given) for given in ["", "c", "ce", "cde", "bce", "cef"]]
    check_separations(case_rng(), ["ab", "bc", "dc", "de", "fe", "gf"], questions)


@pytest.mark.exercise("d_separated")
def test_node_in_two_roles():
    """Nodes that are colliders on one path and not on another, and direct edges."""
    questions = [("a", "b", ""), ("a", "b", "c"), ("a", "d", "c"), ("a", "e", "c")]
    questions += [("a", "e", "cb"), ("a", "c", "bde"), ("b", "d", "c")]
    check_separations(case_rng(), ["ac", "bc", "cd", "be"], questions)


@pytest.mark.exercise("d_separated")
@pytest.mark.parametrize("n", [8, 12])
def test_fresh_separations(n):
    """Random queries on a random network."""
    rng = case_rng()
    nodes = "abcdefghijkl"[:n]
    parents = {node: shuffled(rng, nodes[:i])[: 1 + i % 2] for i, node in enumerate(nodes)}
    # Whatever the draw, a node depends on its parent, and its parents screen off the rest.
    last = "".join(parents[nodes[-1]])
    stranger = min(set(nodes) - set(last))
    questions = [("a", "b", ""), (nodes[-1], stranger, last)]
    for size in [0, 1, 1, 2, 2, 3, 3, 4]:
        x, y, *rest = shuffled(rng, nodes)
        questions.append((x, y, "".join(rest[:size])))
    check_separations(rng, [p + c for p, c in edges_of(parents)], questions)


@pytest.mark.exercise("d_separated", edge="an observed descendant of a collider")
def test_descendants():
    """Near and far descendants of a collider."""
    questions = [("a", "b", given) for given in ["", "d", "f", "g"]]
    check_separations(case_rng(), ["ac", "bc", "cd", "de", "ef", "ge"], questions)


@pytest.mark.exercise("d_separated", edge="nodes with no path between them")
def test_no_path():
    """Separate parts, and nodes that are in no edge."""
    questions = [("a", "c", ""), ("a", "e", "b"), ("e", "f", ""), ("a", "b", "e")]
    check_separations(case_rng(), ["ab", "cd"], questions)


def joint_table(parents, tables):
    names, operands = list(parents), []
    for scope, table in factors_of(parents, tables):
        operands += [table, [names.index(name) for name in scope]]
    return np.einsum(*operands, range(len(names)))


def checked_samples(parents, tables, n, seed):
    samples = ancestral_samples(parents, tables, n, seed)
    check_samples(samples, n, list(parents), joint_table(parents, tables))
    return np.array([samples[name] for name in parents])


@pytest.mark.exercise("ancestral_samples")
@pytest.mark.parametrize("which, choices", [("four", [3]), ("student", [2, 3]), (3, [2, 3, 4])])
def test_sample_frequencies(which, choices):
    """Random tables, with children listed before their parents."""
    rng = case_rng()
    parents = network(rng, which)
    tables = random_tables(rng, parents, state_counts(rng, parents, choices), power=3)
    checked_samples(parents, tables, 1500, int(rng.integers(10**6)))


@pytest.mark.exercise("ancestral_samples")
def test_student_samples():
    """The student network."""
    checked_samples(STUDENT, STUDENT_TABLES, 1500, int(case_rng().integers(10**6)))


@pytest.mark.exercise("ancestral_samples", edge="states of probability 0")
def test_impossible_states():
    """Each setting of the parents rules out some states."""
    rng = case_rng()
    child = np.eye(4)[rng.permutation([0, 1, 2, 3, 0, 3])].reshape(3, 2, 4)
    tables = {"A": distribution(rng, 2), "B": rng.permutation([0.0, 0.4, 0.6]), "C": child}
    checked_samples({"C": ["B", "A"], "A": [], "B": []}, tables, 400, int(rng.integers(10**6)))


@pytest.mark.exercise("ancestral_samples", edge="the use of the seed")
def test_sample_seeds():
    """One seed twice, and then another."""
    rng = case_rng()
    parents = {"A": [], "B": ["A"]}
    tables = random_tables(rng, parents, {"A": 3, "B": 2})
    seeds = 0, 0, int(rng.integers(1, 10**6))
    first, again, other = (checked_samples(parents, tables, 150, seed) for seed in seeds)
    expect.that(np.array_equal(first, again), "One seed gave different samples.")
    expect.that(np.any(first != other), "Two seeds gave the same samples.")


def hmm(rng, K, V, T):
    """A model whose transitions matter, and a sequence."""
    A = 0.5 * distribution(rng, K, K) + 0.5 * np.roll(np.eye(K), 1, axis=1)
    return distribution(rng, K), A, distribution(rng, K, V), rng.integers(V, size=T)


def fruit(rng):
    """The boxes of the homework in another order, with fresh moves and other fruits."""
    pi, A, _, obs = hmm(rng, 3, 2, 7)
    return pi, A, rng.permutation(FRUIT[2]), obs


def one_way(rng, T):
    """A model with zeros in pi, A and B. State 0 can emit anything, so any obs is possible."""
    A, B = np.triu(distribution(rng, 3, 3)), distribution(rng, 3, 4)
    B[1, 0] = B[2, 1] = 0
    A, B = (table / table.sum(axis=1, keepdims=True) for table in (A, B))
    return np.array([1.0, 0, 0]), A, B, rng.permutation(np.arange(T) % 4)


def hmm_cases(exercise, long):
    """The cases that the HMM exercises share. `long` is the greatest T that one allows."""
    cases = [
        ("homework", fruit, None),
        ("two states", lambda rng: hmm(rng, 2, 5, 8), None),
        ("five states", lambda rng: hmm(rng, 5, 3, 6), None),
        ("four states", lambda rng: hmm(rng, 4, 6, min(long, 30)), None),
        ("one symbol", lambda rng: hmm(rng, 4, 3, 1), "a sequence of one symbol"),
        ("zeros", lambda rng: one_way(rng, 7), "a model with zeros"),
    ]
    if long > 8:
        cases.append(("long", lambda rng: hmm(rng, 3, 4, long), "a long sequence"))
    return pytest.mark.parametrize(
        "draw",
        [
            pytest.param(draw, id=name, marks=pytest.mark.exercise(exercise, edge=edge))
            for name, draw, edge in cases
        ],
    )


@hmm_cases("viterbi_trellis", long=8)
def test_trellises(draw):
    """Random models and sequences."""
    model = draw(case_rng())
    expect.close(viterbi_trellis(*model), reference.viterbi_trellis(*model), "δ", atol=1e-20)


def check_best_path(pi, A, B, obs):
    path, log_prob = viterbi(pi, A, B, obs)
    path = expect.array(path, obs.shape, "path", below=len(pi)).astype(int)
    steps = np.concatenate([pi[path[:1]], A[path[:-1], path[1:]], B[path, obs]])
    expect.that(steps.all(), "Your path has probability 0.")
    _, best = reference.viterbi(pi, A, B, obs)
    expect.optimal(np.log(steps).sum(), best, "ln P(path, obs)", maximise=True, rtol=1e-9)
    expect.close(log_prob, best, "log_prob")


@hmm_cases("viterbi", long=2000)
def test_best_paths(draw):
    """Random models and sequences."""
    check_best_path(*draw(case_rng()))


@pytest.mark.exercise("viterbi", edge="tied paths")
def test_tied_paths():
    """Two paths are equally good, and no mixture of them is."""
    rng = case_rng()
    A, B = np.array([[0.125, 0.875], [0.875, 0.125]]), np.tile(distribution(rng, 3), (2, 1))
    check_best_path(np.array([0.5, 0.5]), A, B, rng.integers(3, size=6))


@hmm_cases("hmm_log_likelihood", long=2000)
def test_likelihoods(draw):
    """Random models and sequences."""
    model = draw(case_rng())
    expect.close(hmm_log_likelihood(*model), reference.hmm_log_likelihood(*model), "ln P(obs)")


@hmm_cases("hmm_state_posteriors", long=2000)
def test_posteriors(draw):
    """Random models and sequences."""
    model = draw(case_rng())
    expect.close(hmm_state_posteriors(*model), reference.hmm_state_posteriors(*model), "γ")


def check_crf(T, K, size):
    rng = case_rng()
    scores, transitions = rng.uniform(-size, size, (T, K)), rng.uniform(-size, size, (K, K))
    y = rng.integers(K, size=T)
    y[0] = scores[0].argmin()  # a sure sequence would have ln P = 0, which a constant gets
    y[-1] = scores[-1].argmin()
    expected = reference.crf_log_probability(scores, transitions, y)
    expect.close(crf_log_probability(scores, transitions, y), expected, "ln P(y)")


@pytest.mark.exercise("crf_log_probability")
@pytest.mark.parametrize("T, K", [(2, 3), (5, 2), (4, 4), (7, 3)])
def test_label_sequences(T, K):
    """Random scores and labels."""
    check_crf(T, K, 2)


@pytest.mark.exercise("crf_log_probability", edge="a sequence of one position")
def test_one_position():
    """One position, so no transitions."""
    check_crf(1, 4, 2)


@pytest.mark.exercise("crf_log_probability", edge="a long sequence or large scores")
@pytest.mark.parametrize("T, size", [(200, 8), (12, 1000)])
def test_large_totals(T, size):
    """Totals too large for exp."""
    check_crf(T, 4, size)


def check_query(factors, query, evidence, order):
    expected = reference.variable_elimination(factors, query, evidence, order)
    answer = variable_elimination(factors, query, evidence, order)
    expect.close(answer, expected, "the distribution")


@pytest.mark.exercise("variable_elimination")
@pytest.mark.parametrize("which, observed", [("student", 0), ("six", 1), ("symptoms", 2)])
def test_network_queries(which, observed):
    """Networks of the notes with random tables and queries."""
    rng = case_rng()
    parents = network(rng, which)
    sizes = state_counts(rng, parents, (2, 3))
    factors = factors_of(parents, random_tables(rng, parents, sizes))
    for _ in range(2):
        query, *rest = shuffled(rng, parents)
        evidence = {name: int(rng.integers(sizes[name])) for name in rest[:observed]}
        check_query(factors, query, evidence, rest[observed:])


@pytest.mark.exercise("variable_elimination")
def test_field_query():
    """An undirected loop, whose potentials are not probabilities."""
    factors, name = random_factors(case_rng(), ["ab", "cb", "cde", "ad", "a"])
    check_query(factors, name["a"], {name["e"]: 1}, [name[v] for v in "cbd"])


@pytest.mark.exercise("variable_elimination", edge="a factor with no variables left")
def test_emptied_factors():
    """Evidence or summing leaves some factors with no variables."""
    factors, name = random_factors(case_rng(), ["ab", "b", "cb", "ac", "de"])
    check_query(factors, name["a"], {name["b"]: 0, name["c"]: 1}, [name["d"], name["e"]])


@pytest.mark.exercise("variable_elimination", edge="nothing to eliminate")
def test_empty_order():
    """Everything but the query is observed."""
    factors, name = random_factors(case_rng(), ["bac", "ab"])
    check_query(factors, name["a"], {name["c"]: 0, name["b"]: 1}, [])


@pytest.mark.exercise("variable_elimination", edge="too many variables for a joint table")
def test_many_variables():
    """A long ladder of variables."""
    letters = "abcdefghijklmnopqrstuvwx"
    scopes = [letters[i : i + 3] for i in range(22)]
    factors, name = random_factors(case_rng(), scopes, (3, 4))
    order = [name[v] for v in letters[:21]] + [name["w"]]
    check_query(factors, name["v"], {name["x"]: 1}, order)


def tree_field(rng, links, K):
    """Potentials on the tree that joins node i + 1 to links[i], with its nodes renumbered."""
    number = rng.permutation(len(links) + 1).tolist()
    edges = either_way(rng, [(number[i + 1], number[j]) for i, j in enumerate(links)])
    return rng.uniform(0.2, 2, (len(number), K)), edges, rng.uniform(0.1, 2, (len(edges), K, K))


def check_marginals(*field):
    expected = reference.tree_belief_propagation(*field)
    expect.close(tree_belief_propagation(*field), expected, "marginals")


@pytest.mark.exercise("tree_belief_propagation")
@pytest.mark.parametrize(
    "links, K", [([0], 3), ([0, 1, 2, 3], 2), ([0, 0, 0, 0], 4), ([0, 0, 1, 1, 2, 4, 4], 3)]
)
def test_small_trees(links, K):
    """A pair, a chain, a star and a branching tree."""
    check_marginals(*tree_field(case_rng(), links, K))


@pytest.mark.exercise("tree_belief_propagation", edge="observed nodes")
def test_observed_nodes():
    """Some rows of unary hold zeros."""
    rng = case_rng()
    unary, edges, pairwise = tree_field(rng, [0, 0, 1, 1, 2, 2], 3)
    unary[:3] = np.eye(3)[rng.integers(3, size=3)]
    check_marginals(unary, edges, pairwise)


@pytest.mark.exercise("tree_belief_propagation", edge="a large tree")
def test_deep_tree():
    """A deep tree whose couplings are strong enough to reach from end to end."""
    rng = case_rng()
    unary, edges, pairwise = tree_field(rng, [*range(33), 3, 3, 10, 20, 20, 30], 3)
    check_marginals(unary**0.2, edges, 0.01 * pairwise + np.eye(3))


def check_baum_welch(*arguments):
    expect.close(baum_welch(*arguments), reference.baum_welch(*arguments), ("pi", "A", "B"))


@pytest.mark.exercise("baum_welch")
@pytest.mark.parametrize(
    "K, V, T, steps", [(2, 3, 9, 1), (4, 2, 12, 1), (3, 4, 20, 2), (2, 3, 30, 5)]
)
def test_em_steps(K, V, T, steps):
    """One step and several, from random models."""
    rng = case_rng()
    pi, A, B, _ = hmm(rng, K, V, T)
    check_baum_welch(pi, A, B, rng.permutation(np.arange(T) % V), steps)


@pytest.mark.exercise("baum_welch", edge="a symbol that is never seen")
def test_unseen_symbol():
    """The shortest sequence, which leaves out the last symbols."""
    rng = case_rng()
    pi, A, B, _ = hmm(rng, 3, 4, 2)
    check_baum_welch(pi, A, B, rng.permutation(2), 1)


@pytest.mark.exercise("baum_welch", edge="a divisor of 0")
def test_unreachable_state():
    """One state is never reached, and another only at the last step."""
    rng = case_rng()
    pi, A, B, obs = hmm(rng, 4, 3, 9)
    pi[3] = A[:3, 3] = B[:2, 2] = B[2, :2] = 0
    pi, A, B = (table / table.sum(axis=-1, keepdims=True) for table in (pi, A, B))
    check_baum_welch(pi, A, B, np.append(obs % 2, 2), 1)


@pytest.mark.exercise("baum_welch", edge="a long sequence")
def test_long_training():
    """A sequence long enough to underflow."""
    check_baum_welch(*hmm(case_rng(), 3, 6, 600), 1)


def entropy(*columns):
    _, counts = np.unique(np.ravel_multi_index(columns, [9] * len(columns)), return_counts=True)
    return -(counts @ np.log(counts / counts.sum())) / counts.sum()


def check_tree(X):
    """Any spanning tree of the greatest total information is right."""
    d = X.shape[1]
    edges, information = chow_liu_tree(X)
    edges = expect.array(edges, (d - 1, 2), "edges", below=d).astype(int)
    part = np.arange(d)
    for i, j in edges:
        expect.that(part[i] != part[j], "Your edges hold a loop, so they are not a tree.")
        part[part == part[i]] = part[j]
    total = sum(entropy(a) + entropy(b) - entropy(a, b) for a, b in X.T[edges])
    _, best = reference.chow_liu_tree(X)
    expect.optimal(total, best, "the information of your edges", maximise=True)
    expect.close(information, best, "information")


@pytest.mark.exercise("chow_liu_tree")
@pytest.mark.parametrize("n, d", [(60, 2), (120, 6), (150, 9)])
def test_wine_trees(n, d):
    """Some measurements of some wines."""
    rng = case_rng()
    check_tree(rng.permutation(wine_thirds())[:n, rng.permutation(13)[:d]])


@pytest.mark.exercise("chow_liu_tree")
def test_unequal_columns():
    """Columns with unequal numbers of states."""
    rng = case_rng()
    X = rng.permutation(wine_thirds())[:140, rng.permutation(13)[:7]]
    check_tree(np.column_stack([3 * X[:, 0] + X[:, 1], X[:, 2] // 2, X[:, 3:]]))


@pytest.mark.exercise("chow_liu_tree", edge="a constant column")
def test_digit_tree():
    """Pixels of one digit, with a margin that never holds ink."""
    rng = case_rng()
    X = digit_patch(rng.choice([2, 3, 5, 8, 9]), slice(2, 4), slice(2, 6))
    check_tree(rng.permutation(np.column_stack([X, np.zeros(len(X), int)]), axis=1))


@pytest.mark.exercise("chow_liu_tree", edge="tied trees")
def test_tied_trees():
    """Copies of a column make several trees equally good."""
    rng = case_rng()
    check_tree(wine_thirds()[:, rng.permutation(13)[rng.permutation([0, 0, 0, 1, 2])]])
