"""Public cases of chapter 11: probabilistic graphical models."""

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
from grader import expect, plot
from tests.public.ch11_graphical_models_data import (
    FIELD_EDGES,
    FIELD_NODES,
    FOUR_NODES,
    FRUIT,
    SIX_NODES,
    STUDENT,
    STUDENT_STATES,
    STUDENT_TABLES,
    SYMPTOMS,
    check_samples,
    edges_of,
    factors_of,
    wine_thirds,
)

pytestmark = pytest.mark.copy_arguments

SYMPTOM_PLACES = {
    "Season": (1, 3),
    "Flu": (0, 2),
    "Dehydration": (2, 2),
    "Chills": (-1, 1),
    "Headache": (1, 1),
    "Dizziness": (1, 0),
    "Nausea": (3, 0),
}

# (pi, A, B, obs). Unlike in the homework, each state here depends on the one before it.
WEATHER = (
    np.array([0.5, 0.3, 0.2]),
    np.array([[0.7, 0.2, 0.1], [0.1, 0.6, 0.3], [0.3, 0.1, 0.6]]),
    np.array([[0.8, 0.2], [0.5, 0.5], [0.1, 0.9]]),
    np.array([0, 1, 0, 0, 1, 1]),
)


@pytest.mark.exercise("hmm_parameter_counts", homework="ch11-hw1")
def test_tagger():
    """Homework 1: a tagger with 20 tags, here over 1,000 words."""
    expected = [20, 400, 20000], [19, 380, 19980]
    expect.equal(hmm_parameter_counts(20, 1000), expected, ("entries", "free"))


@pytest.mark.exercise("hmm_parameter_counts")
def test_fruit_parameters():
    """Three boxes and two kinds of fruit."""
    expect.equal(hmm_parameter_counts(3, 2), ([3, 9, 6], [2, 6, 3]), ("entries", "free"))


@pytest.mark.exercise("network_parameter_counts", homework="ch11-hw3")
def test_four_node_counts():
    """Homework 3: four binary nodes have 9 free parameters."""
    counts = network_parameter_counts(FOUR_NODES, dict.fromkeys(FOUR_NODES, 2))
    expect.equal(counts, {"A": 1, "B": 2, "C": 4, "D": 2}, "counts")


@pytest.mark.exercise("network_parameter_counts", homework="ch11-ex-six-node")
def test_six_node_counts():
    """The six binary nodes of 11.2.1 have 13 free parameters, where a joint table has 63."""
    counts = network_parameter_counts(SIX_NODES, dict.fromkeys(SIX_NODES, 2))
    expect.equal(counts, {"X1": 1, "X2": 2, "X3": 2, "X4": 2, "X5": 2, "X6": 4}, "counts")


@pytest.mark.exercise("network_parameter_counts", homework="ch11-ex-student")
def test_student_counts():
    """The student network of 11.2.1, whose grade has three states."""
    counts = network_parameter_counts(STUDENT, STUDENT_STATES)
    expect.equal(counts, {"D": 1, "I": 1, "G": 8, "S": 2, "L": 3}, "counts")


@pytest.mark.exercise("network_parameter_counts")
def test_many_state_counts():
    """A node with five states, whose parents have three and four."""
    counts = network_parameter_counts({"A": [], "B": [], "C": ["A", "B"]}, {"A": 3, "B": 4, "C": 5})
    expect.equal(counts, {"A": 2, "B": 3, "C": 48}, "counts")


@pytest.mark.exercise("network_joint_probability", homework="ch11-ex-student")
def test_student_joint():
    """An easy course, an able student, grade B, a high SAT score and a weak letter."""
    states = {"D": 0, "I": 1, "G": 1, "S": 1, "L": 0}
    answer = network_joint_probability(STUDENT, STUDENT_TABLES, states)
    expect.close(answer, 0.004608, "the probability")


@pytest.mark.exercise("network_joint_probability")
def test_hard_course_joint():
    """A hard course, a weak student, grade C, a low SAT score and a weak letter."""
    states = {"L": 0, "S": 0, "G": 2, "I": 0, "D": 1}
    answer = network_joint_probability(STUDENT, STUDENT_TABLES, states)
    expect.close(answer, 0.184338, "the probability")


@pytest.mark.exercise("network_joint_probability", edge="a table with zeros")
def test_joint_with_zeros():
    """A child listed before its parent, with one impossible assignment."""
    parents = {"B": ["A"], "A": []}
    tables = {"A": np.array([0.2, 0.5, 0.3]), "B": np.array([[0.4, 0.6], [0, 1], [0.9, 0.1]])}
    for states, expected in [({"A": 1, "B": 0}, 0.0), ({"A": 1, "B": 1}, 0.5)]:
        answer = network_joint_probability(parents, tables, states)
        expect.close(answer, expected, "the probability")


@pytest.mark.exercise("markov_blanket")
def test_flu_blanket():
    """The blanket of Flu in the network of symptoms."""
    edges = edges_of(SYMPTOMS)
    answer = markov_blanket(edges, "Flu")
    expected = {"Season", "Chills", "Headache", "Dehydration"}
    plot.compare(
        answer,
        expected,
        lambda blanket: [plot.graph(SYMPTOM_PLACES, edges, "in the blanket", marked=blanket)],
        "The network of symptoms, with the Markov blanket of Flu marked",
        x="",
        y="",
    )
    expect.same_set(answer, expected, "the blanket")


@pytest.mark.exercise("markov_blanket")
def test_leaf_blanket():
    """Nausea has two parents and no children."""
    answer = markov_blanket(edges_of(SYMPTOMS), "Nausea")
    expect.same_set(answer, {"Dehydration", "Dizziness"}, "the blanket")


@pytest.mark.exercise("markov_blanket", edge="a node that is in no edge")
def test_isolated_blanket():
    """A node that is in no edge."""
    edges = [("Rain", "Wet")]
    expected = set()
    expect.same_set(markov_blanket(edges, "Wind"), expected, "the blanket")


@pytest.mark.exercise("markov_blanket")
def test_blankets_of_several_nodes():
    """Three nodes in the network of symptoms."""
    edges = edges_of(SYMPTOMS)
    for node, expected in [
        ("Dehydration", {"Dizziness", "Flu", "Headache", "Nausea", "Season"}),
        ("Season", {"Dehydration", "Flu"}),
        ("Dizziness", {"Dehydration", "Headache", "Nausea"}),
    ]:
        expect.same_set(markov_blanket(edges, node), expected, "the blanket")


LAWN = {"Rain": [], "Wet": ["Rain"]}
LAWN_DAYS = {"Rain": np.array([0, 0, 0, 0, 1, 1]), "Wet": np.array([0, 0, 0, 1, 1, 2])}


@pytest.mark.exercise("learn_network_tables")
def test_lawn_frequencies():
    """Six days of rain and a dry, damp or wet lawn, without smoothing."""
    tables = learn_network_tables(LAWN, {"Rain": 2, "Wet": 3}, LAWN_DAYS)
    wet = np.array([[3 / 4, 1 / 4, 0], [0, 1 / 2, 1 / 2]])
    expect.close(tables, {"Rain": np.array([4 / 6, 2 / 6]), "Wet": wet}, "tables")


@pytest.mark.exercise("learn_network_tables")
def test_lawn_smoothed():
    """The same six days with alpha = 1."""
    tables = learn_network_tables(LAWN, {"Rain": 2, "Wet": 3}, LAWN_DAYS, 1.0)
    wet = np.array([[4 / 7, 2 / 7, 1 / 7], [1 / 5, 2 / 5, 2 / 5]])
    expect.close(tables, {"Rain": np.array([5 / 8, 3 / 8]), "Wet": wet}, "tables")


@pytest.mark.exercise("learn_network_tables")
def test_tables_with_two_parents():
    """Two parents that are not in alphabetical order, with alpha = 0.5."""
    parents = {"C": ["B", "A"], "A": [], "B": []}
    n_states = {"A": 2, "B": 3, "C": 2}
    data = {
        "A": np.array([0, 0, 0, 0, 1, 1, 0, 1, 1]),
        "B": np.array([0, 1, 2, 0, 1, 2, 2, 1, 1]),
        "C": np.array([1, 0, 1, 1, 1, 1, 1, 0, 0]),
    }
    expected = {
        "C": [
            [[0.166667, 0.833333], [0.5, 0.5]],
            [[0.75, 0.25], [0.625, 0.375]],
            [[0.166667, 0.833333], [0.25, 0.75]],
        ],
        "A": [0.55, 0.45],
        "B": [0.238095, 0.428571, 0.333333],
    }
    expect.close(learn_network_tables(parents, n_states, data, 0.5), expected, "tables", atol=1e-6)


@pytest.mark.exercise("learn_network_tables", edge="a state or a setting that never occurs")
def test_tables_with_unseen_states():
    """The last state of each node never occurs, and alpha is 0."""
    parents = LAWN
    n_states = {"Rain": 3, "Wet": 4}
    data = {"Rain": np.array([0, 0, 0, 1]), "Wet": np.array([0, 2, 2, 1])}
    expected = {
        "Rain": [0.75, 0.25, 0],
        "Wet": [[0.333333, 0, 0.666667, 0], [0, 1, 0, 0], [0.25, 0.25, 0.25, 0.25]],
    }
    expect.close(learn_network_tables(parents, n_states, data), expected, "tables", atol=1e-6)


@pytest.mark.exercise("partition_function")
def test_triangle_partition():
    """Three binary variables in a loop, where neighbours like to agree."""
    agree = np.array([[2.0, 1.0], [1.0, 2.0]])
    factors = [(["A", "B"], agree), (["B", "C"], agree), (["C", "A"], agree)]
    expect.close(partition_function(factors), 28.0, "Z")


@pytest.mark.exercise("partition_function")
def test_reversed_scope_partition():
    """Two factors that list the same variables in opposite orders."""
    table = np.array([[1.0, 2.0], [3.0, 4.0]])
    expect.close(partition_function([(["A", "B"], table), (["B", "A"], table)]), 29.0, "Z")


@pytest.mark.exercise("partition_function")
def test_three_state_partition():
    """One variable with two states and one with three."""
    pair = np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
    factors = [(["A", "B"], pair), (["B"], np.array([1.0, 10.0, 100.0]))]
    expect.close(partition_function(factors), 975.0, "Z")


@pytest.mark.exercise("partition_function", edge="two factors with the same scope")
def test_repeated_scope_partition():
    """Two factors with the same scope, and a potential of 0."""
    factors = [
        (["A", "B"], np.array([[0.0, 2], [3, 1]])),
        (["A", "B"], np.array([[4.0, 1], [2, 5]])),
        (["B"], np.array([1.0, 3])),
    ]
    expected = 27.0
    expect.close(partition_function(factors), expected, "Z")


@pytest.mark.exercise("partition_function")
def test_three_variable_partition():
    """A factor over three variables, and a variable that shares no factor with them."""
    factors = [
        (["C", "A", "B"], np.array([[[2.0, 7], [9, 9], [4, 1]], [[7, 4], [7, 6], [2, 5]]])),
        (["B", "A"], np.array([[2.0, 8, 2], [4, 6, 3]])),
        (["D"], np.array([0.5, 2])),
    ]
    expected = 775.0
    expect.close(partition_function(factors), expected, "Z")


COUPLINGS = np.array([[0, 0.8, 0], [0.8, 0, -0.5], [0, -0.5, 0]])


@pytest.mark.exercise("ising_mean_field")
def test_one_sweep():
    """One sweep over a chain of three variables."""
    m = ising_mean_field(COUPLINGS, np.array([0.5, 0, 0.2]), np.zeros(3), 1)
    expect.close(m, np.array([0.462117, 0.353724, 0.023134]), "m", atol=1e-6)


@pytest.mark.exercise("ising_mean_field")
def test_sweeps_from_integers():
    """Three sweeps from a start of integers."""
    m = ising_mean_field(COUPLINGS, np.array([0.5, 0, 0.2]), np.array([1, -1, 1]), 3)
    expect.close(m, np.array([0.304721, 0.090674, 0.153442]), "m", atol=1e-6)


@pytest.mark.exercise("ising_mean_field")
def test_sweeps_on_dense_model():
    """Four coupled variables, with sweeps = 2 and sweeps = 0."""
    J = np.array(
        [[0.0, -0.4, 0.3, 0], [-0.4, 0, -0.2, -0.4], [0.3, -0.2, 0, 0.4], [0, -0.4, 0.4, 0]]
    )
    h = np.array([0.5, 0, 0.3, 0.5])
    start = np.array([-0.3, -0.5, -0.4, -0.4])
    for sweeps, expected in [
        (2, [0.517149, -0.444979, 0.640583, 0.732558]),
        (0, [-0.3, -0.5, -0.4, -0.4]),
    ]:
        expect.close(ising_mean_field(J, h, start, sweeps), expected, "m", atol=1e-6)


@pytest.mark.exercise("maximal_cliques", homework="ch11-ex-cliques")
def test_field_cliques():
    """The undirected graph of 11.3.1."""
    expected = [{"X1", "X2"}, {"X1", "X3"}, {"X2", "X4"}, {"X2", "X5", "X6"}, {"X3", "X5"}]
    expect.same_set_of_sets(maximal_cliques(FIELD_NODES, FIELD_EDGES), expected, "the cliques")


@pytest.mark.exercise("maximal_cliques")
def test_two_triangles():
    """Two triangles that share an edge, and an isolated node."""
    edges = [("A", "B"), ("C", "A"), ("B", "C"), ("D", "B"), ("C", "D")]
    expected = [{"A", "B", "C"}, {"B", "C", "D"}, {"E"}]
    expect.same_set_of_sets(maximal_cliques(list("ABCDE"), edges), expected, "the cliques")


@pytest.mark.exercise("maximal_cliques")
def test_four_node_clique():
    """A clique of four nodes that overlaps one of three."""
    nodes = ["N5", "N2", "N4", "N1", "N3"]
    edges = [
        ("N1", "N2"),
        ("N3", "N1"),
        ("N1", "N4"),
        ("N2", "N3"),
        ("N4", "N2"),
        ("N3", "N4"),
        ("N5", "N4"),
        ("N3", "N5"),
    ]
    expected = [{"N3", "N4", "N5"}, {"N1", "N2", "N3", "N4"}]
    expect.same_set_of_sets(maximal_cliques(nodes, edges), expected, "the cliques")


@pytest.mark.exercise("d_separated", homework="ch11-ex-three-structures")
def test_three_structures():
    """A chain, a fork and a collider, with and without their middle node observed."""
    for shape, edges, alone, given_y in [
        ("chain", [("X", "Y"), ("Y", "Z")], False, True),
        ("fork", [("Y", "X"), ("Y", "Z")], False, True),
        ("collider", [("X", "Y"), ("Z", "Y")], True, False),
    ]:
        expect.equal(d_separated(edges, "X", "Z", []), alone, f"X ⊥ Z in the {shape}")
        expect.equal(d_separated(edges, "X", "Z", ["Y"]), given_y, f"X ⊥ Z | Y in the {shape}")


@pytest.mark.exercise("d_separated", homework="ch11-hw2")
def test_symptom_statements():
    """Homework 2: which of three statements about the symptoms holds?"""
    edges = edges_of(SYMPTOMS)
    for y, given, holds in [
        ("Chills", ["Flu"], True),
        ("Chills", [], False),
        ("Headache", ["Flu"], False),
    ]:
        expect.equal(d_separated(edges, "Season", y, given), holds, f"Season ⊥ {y} given {given}")


@pytest.mark.exercise("d_separated")
def test_collider_descendant():
    """Observing Dizziness, a child of the collider Headache, ties Flu to Dehydration."""
    edges, given = edges_of(SYMPTOMS), ["Season", "Dizziness"]
    others = ["Chills", "Dehydration", "Headache", "Nausea"]
    answer = {y for y in others if not d_separated(edges, "Flu", y, given)}
    plot.compare(
        answer,
        set(others),
        lambda tied: [plot.graph(SYMPTOM_PLACES, edges, "depends on Flu", marked=tied)],
        "The nodes that still depend on Flu when Season and Dizziness are observed",
        x="",
        y="",
    )
    expect.same_set(answer, set(others), "the set of nodes tied to Flu")
    separated = d_separated(edges, "Flu", "Dehydration", ["Season"])
    expect.equal(separated, True, "Flu ⊥ Dehydration | Season")


@pytest.mark.exercise("d_separated")
def test_two_colliders():
    """One long path with two colliders, under six sets of observed nodes."""
    edges = [("A", "B"), ("B", "C"), ("D", "C"), ("D", "E"), ("F", "E"), ("G", "F")]
    for given, expected in [
        ([], True),
        (["C"], True),
        (["C", "E"], False),
        (["C", "D", "E"], True),
        (["B", "C", "E"], True),
        (["E", "C", "F"], True),
    ]:
        expect.equal(d_separated(edges, "A", "G", given), expected, "the answer")


@pytest.mark.exercise("d_separated", edge="an observed descendant of a collider")
def test_distant_descendant():
    """Near and distant descendants of a collider, and a node that is not one."""
    edges = [("A", "C"), ("B", "C"), ("C", "D"), ("D", "E"), ("E", "F"), ("G", "E")]
    for given, expected in [
        ([], True),
        (["D"], False),
        (["E"], False),
        (["F"], False),
        (["G"], True),
    ]:
        expect.equal(d_separated(edges, "B", "A", given), expected, "the answer")


@pytest.mark.exercise("d_separated", edge="nodes with no path between them")
def test_disconnected_nodes():
    """A neighbour, a node in another component, and a node that is in no edge."""
    edges, given = [("A", "B"), ("C", "D")], ["D"]
    for y, expected in [("B", False), ("C", True), ("E", True)]:
        expect.equal(d_separated(edges, "A", y, given), expected, "the answer")


@pytest.mark.exercise("ancestral_samples")
def test_lawn_samples():
    """1,000 days of rain and lawn."""
    tables = {"Rain": np.array([0.7, 0.3]), "Wet": np.array([[0.8, 0.2, 0], [0.1, 0.3, 0.6]])}
    joint = np.array([[0.56, 0.14, 0], [0.03, 0.09, 0.18]])
    check_samples(ancestral_samples(LAWN, tables, 1000, 0), 1000, ["Rain", "Wet"], joint)


@pytest.mark.exercise("ancestral_samples", edge="the use of the seed")
def test_seeded_samples():
    """The seed decides the samples of a coin and its copy, which is listed first."""
    parents = {"Copy": ["Coin"], "Coin": []}
    tables = {"Copy": np.eye(2), "Coin": np.array([0.5, 0.5])}
    first, again, other = (ancestral_samples(parents, tables, 200, seed) for seed in (1, 1, 2))
    for samples in (first, again, other):
        check_samples(samples, 200, ["Coin", "Copy"], np.eye(2) / 2)
    expect.that(np.array_equal(first["Coin"], again["Coin"]), "One seed gave different samples.")
    expect.that(np.any(first["Coin"] != other["Coin"]), "Two seeds gave the same samples.")


@pytest.mark.exercise("ancestral_samples")
def test_two_parent_samples():
    """A node with two parents, listed before them and not in alphabetical order."""
    parents = {"C": ["B", "A"], "A": [], "B": []}
    table = np.array([[[0.9, 0.1], [0.2, 0.8]], [[1, 0], [0.5, 0.5]], [[0.1, 0.9], [0.7, 0.3]]])
    tables = {"A": np.array([0.6, 0.4]), "B": np.array([0.5, 0.3, 0.2]), "C": table}
    joint = np.array(
        [[[0.27, 0.03], [0.04, 0.16]], [[0.18, 0], [0.06, 0.06]], [[0.012, 0.108], [0.056, 0.024]]]
    )
    check_samples(ancestral_samples(parents, tables, 1000, 3), 1000, ["B", "A", "C"], joint)


@pytest.mark.exercise("viterbi_trellis", homework="ch11-hw4")
def test_fruit_trellis():
    """Homework 4: the trellis of two apples and three oranges."""
    divisors = [[6, 4, 12], [24, 16, 48], [96, 192, 64], [384, 768, 256], [1536, 3072, 1024]]
    expect.close(viterbi_trellis(*FRUIT), 1 / np.array(divisors), "δ")


@pytest.mark.exercise("viterbi_trellis")
def test_weather_trellis():
    """Three steps of a model whose transitions are not uniform."""
    pi, A, B, obs = WEATHER
    expected = np.array([[0.4, 0.15, 0.02], [0.056, 0.045, 0.0405], [0.03136, 0.0135, 0.00243]])
    expect.close(viterbi_trellis(pi, A, B, obs[:3]), expected, "δ")


@pytest.mark.exercise("viterbi_trellis", edge="a model with zeros")
def test_trellis_with_zeros():
    """A model with zeros in pi, A and B."""
    pi = np.array([1.0, 0, 0])
    A = np.array([[0.5, 0.3, 0.2], [0, 0.6, 0.4], [0, 0, 1]])
    B = np.array([[0.4, 0.3, 0.2, 0.1], [0, 0.5, 0.2, 0.3], [0.3, 0, 0.1, 0.6]])
    obs = np.array([2, 1, 0, 3])
    expected = [[0.2, 0, 0], [0.03, 0.03, 0], [0.006, 0, 0.0036], [0.0003, 0.00054, 0.00216]]
    expect.close(viterbi_trellis(pi, A, B, obs), expected, "δ")


@pytest.mark.exercise("viterbi_trellis", edge="a sequence of one symbol")
def test_trellis_of_one_symbol():
    """A sequence of one symbol."""
    pi = np.array([0.25, 0.75])
    A = np.array([[0.9, 0.1], [0.35, 0.65]])
    B = np.array([[0.85, 0.1, 0.05], [0.45, 0.05, 0.5]])
    obs = np.array([2])
    expected = [[0.0125, 0.375]]
    expect.close(viterbi_trellis(pi, A, B, obs), expected, "δ")


def trellis(path):
    """Every state at every step, every move between them, and one path."""
    places = {f"{t}:{i}": (t, i) for t in range(6) for i in range(3)}
    moves = [(a, b) for a in places for b in places if places[b][0] == places[a][0] + 1]
    chosen = [f"{t}:{int(state)}" for t, state in enumerate(path)]
    return [plot.graph(places, moves, "on the path", marked=chosen, directed=False)]


@pytest.mark.exercise("viterbi", homework="ch11-hw4")
def test_fruit_path():
    """Homework 4: the likeliest boxes for two apples and three oranges."""
    path, log_prob = viterbi(*FRUIT)
    expect.equal(path, np.array([1, 1, 2, 2, 2]), "path")
    expect.close(log_prob, np.log(1 / 1024), "log_prob")


@pytest.mark.exercise("viterbi")
def test_weather_path():
    """A best path that does not pass through the best state of every step."""
    path, log_prob = viterbi(*WEATHER)
    expected = np.array([0, 0, 0, 0, 2, 2])
    caption = "The path through the trellis. Node t:i is state i at step t"
    plot.compare(path, expected, trellis, caption, x="step t", y="state")
    expect.equal(path, expected, "path")
    expect.close(log_prob, -7.066172, "log_prob")


@pytest.mark.exercise("viterbi")
def test_path_that_revisits_states():
    """A best path whose sequence of states is not monotonic."""
    pi = np.array([0.3, 0.3, 0.4])
    A = np.array([[0.2, 0.4, 0.4], [0.3, 0.5, 0.2], [0.2, 0.75, 0.05]])
    B = np.array([[0.4, 0.25, 0.2, 0.15], [0.1, 0.05, 0.7, 0.15], [0.35, 0.4, 0.1, 0.15]])
    obs = np.array([1, 2, 0, 2, 3, 1, 3])
    expected = ([2, 1, 2, 1, 0, 2, 1], -12.8990318)
    path, log_prob = viterbi(pi, A, B, obs)
    expect.equal(path, expected[0], "path")
    expect.close(log_prob, expected[1], "log_prob")


@pytest.mark.exercise("viterbi", edge="a model with zeros")
def test_path_with_zeros():
    """A model with zeros in pi, A and B."""
    pi = np.array([1.0, 0, 0])
    A = np.array([[0.5, 0.3, 0.2], [0, 0.6, 0.4], [0, 0, 1]])
    B = np.array([[0.4, 0.3, 0.2, 0.1], [0, 0.5, 0.2, 0.3], [0.3, 0, 0.1, 0.6]])
    obs = np.array([2, 1, 0, 3])
    expected = ([0, 1, 2, 2], -6.1376471)
    path, log_prob = viterbi(pi, A, B, obs)
    expect.equal(path, expected[0], "path")
    expect.close(log_prob, expected[1], "log_prob")


@pytest.mark.exercise("viterbi", edge="a sequence of one symbol")
def test_path_of_one_symbol():
    """A sequence of one symbol."""
    pi = np.array([0.9, 0.1])
    A = np.array([[0.3, 0.7], [0.2, 0.8]])
    B = np.array([[0.6, 0.1, 0.3], [0.9, 0.05, 0.05]])
    obs = np.array([2])
    expected = ([0], -1.3093333)
    path, log_prob = viterbi(pi, A, B, obs)
    expect.equal(path, expected[0], "path")
    expect.close(log_prob, expected[1], "log_prob")


@pytest.mark.exercise("viterbi", edge="a long sequence")
def test_long_path():
    """1,800 symbols, for which the probability of every path underflows."""
    pi, A = np.array([0.6, 0.4]), np.array([[0.7, 0.3], [0.2, 0.8]])
    B, obs = np.array([[0.8, 0.15, 0.05], [0.05, 0.25, 0.7]]), np.tile([0, 0, 2, 2, 1, 2], 300)
    path, log_prob = viterbi(pi, A, B, obs)
    expect.equal(path, np.tile([0, 0, 1, 1, 1, 1], 300), "path")
    expect.close(log_prob, -2021.538171, "log_prob")


@pytest.mark.exercise("viterbi", edge="tied paths")
def test_tied_paths():
    """Two paths are equally probable, and no mixture of them is."""
    A, B = np.array([[0.25, 0.75], [0.75, 0.25]]), np.full((2, 2), 0.5)
    path, log_prob = viterbi(np.array([0.5, 0.5]), A, B, np.array([0, 1, 1, 0]))
    expect.one_of(path, [[0, 1, 0, 1], [1, 0, 1, 0]], "path")
    expect.close(log_prob, np.log(27 / 2048), "log_prob")


@pytest.mark.exercise("hmm_log_likelihood", homework="ch11-hw4")
def test_fruit_likelihood():
    """Homework 4: the five fruits have probability 1/32."""
    expect.close(hmm_log_likelihood(*FRUIT), np.log(1 / 32), "ln P(obs)")


@pytest.mark.exercise("hmm_log_likelihood")
def test_weather_likelihood():
    """A model whose transitions are not uniform."""
    answer = hmm_log_likelihood(*WEATHER)
    expect.close(answer, -4.298486, "ln P(obs)")


@pytest.mark.exercise("hmm_log_likelihood", edge="a long sequence")
def test_many_fruits():
    """2,000 fruits, each of probability 1/2."""
    pi, A, B, obs = FRUIT
    expect.close(hmm_log_likelihood(pi, A, B, np.tile(obs, 400)), -1386.294361, "ln P(obs)")


@pytest.mark.exercise("hmm_log_likelihood", edge="a model with zeros")
def test_likelihood_with_zeros():
    """A model with zeros in pi, A and B."""
    pi = np.array([1.0, 0, 0])
    A = np.array([[0.5, 0.3, 0.2], [0, 0.6, 0.4], [0, 0, 1]])
    B = np.array([[0.4, 0.3, 0.2, 0.1], [0, 0.5, 0.2, 0.3], [0.3, 0, 0.1, 0.6]])
    obs = np.array([2, 1, 0, 3])
    expected = -5.339139
    expect.close(hmm_log_likelihood(pi, A, B, obs), expected, "ln P(obs)", atol=1e-6)


@pytest.mark.exercise("hmm_log_likelihood", edge="a sequence of one symbol")
def test_likelihood_of_one_symbol():
    """A sequence of one symbol."""
    pi = np.array([0.6, 0.4])
    A = np.array([[0.4, 0.6], [0.35, 0.65]])
    B = np.array([[0.05, 0.1, 0.85], [0.2, 0.2, 0.6]])
    obs = np.array([2])
    expected = -0.287682
    expect.close(hmm_log_likelihood(pi, A, B, obs), expected, "ln P(obs)", atol=1e-6)


@pytest.mark.exercise("hmm_state_posteriors")
def test_fruit_posteriors():
    """The boxes of homework 4 are independent, so each depends only on its own fruit."""
    expected = np.array([[2, 3, 1], [2, 3, 1], [2, 1, 3], [2, 1, 3], [2, 1, 3]]) / 6
    expect.close(hmm_state_posteriors(*FRUIT), expected, "γ")


@pytest.mark.exercise("hmm_state_posteriors")
def test_weather_posteriors():
    """Later symbols change what we believe of earlier states."""
    gamma = hmm_state_posteriors(*WEATHER)
    expected = np.array(
        [
            [0.631389, 0.322721, 0.045891],
            [0.388883, 0.334245, 0.276871],
            [0.595938, 0.353712, 0.05035],
            [0.47439, 0.460621, 0.064989],
            [0.145565, 0.402807, 0.451629],
            [0.117098, 0.283668, 0.599234],
        ]
    )
    plot.compare(
        gamma,
        expected,
        lambda g: [plot.curve(np.arange(6), g[:, i], f"state {i}") for i in range(3)],
        "The posterior of each state, step by step",
        x="step t",
        y="probability",
    )
    expect.close(gamma, expected, "γ", atol=1e-6)


@pytest.mark.exercise("hmm_state_posteriors", edge="a model with zeros")
def test_posteriors_with_zeros():
    """A model with zeros in pi, A and B."""
    pi = np.array([1.0, 0, 0])
    A = np.array([[0.5, 0.3, 0.2], [0, 0.6, 0.4], [0, 0, 1]])
    B = np.array([[0.4, 0.3, 0.2, 0.1], [0, 0.5, 0.2, 0.3], [0.3, 0, 0.1, 0.6]])
    obs = np.array([2, 1, 0, 3])
    expected = [[1, 0, 0], [0.55, 0.45, 0], [0.325, 0, 0.675], [0.0625, 0.1125, 0.825]]
    expect.close(hmm_state_posteriors(pi, A, B, obs), expected, "γ")


@pytest.mark.exercise("hmm_state_posteriors", edge="a sequence of one symbol")
def test_posteriors_of_one_symbol():
    """A sequence of one symbol."""
    pi = np.array([0.8, 0.2])
    A = np.array([[0.25, 0.75], [0.35, 0.65]])
    B = np.array([[0.25, 0.05, 0.7], [0.8, 0.1, 0.1]])
    obs = np.array([2])
    expected = [[0.965517, 0.034483]]
    expect.close(hmm_state_posteriors(pi, A, B, obs), expected, "γ", atol=1e-6)


@pytest.mark.exercise("hmm_state_posteriors", edge="a long sequence")
def test_long_posteriors():
    """1,800 symbols, for which α and β underflow unless they are rescaled."""
    pi, A = np.array([0.6, 0.4]), np.array([[0.7, 0.3], [0.2, 0.8]])
    B, obs = np.array([[0.8, 0.15, 0.05], [0.05, 0.25, 0.7]]), np.tile([0, 0, 2, 2, 1, 2], 300)
    gamma = expect.array(hmm_state_posteriors(pi, A, B, obs), (1800, 2), "γ")
    expected = [[0.982158, 0.017842], [0.080939, 0.919061], [0.025702, 0.974298]]
    expect.close(gamma[[0, 904, 1799]], expected, "γ[[0, 904, 1799]]", atol=1e-6)


@pytest.mark.exercise("crf_log_probability")
def test_two_positions():
    """Four label sequences with weights 2, 24, 3 and 4."""
    scores, transitions = np.log([[2, 1], [1, 4]]), np.log([[1, 3], [3, 1]])
    answer = crf_log_probability(scores, transitions, np.array([0, 1]))
    expect.close(answer, np.log(24 / 33), "ln P(y)")


@pytest.mark.exercise("crf_log_probability")
def test_three_positions():
    """Label 0 followed by 1 earns more than 1 followed by 0."""
    scores = np.array([[1.0, 0.5], [0.8, 0.5], [0.8, 0.5]])
    answer = crf_log_probability(scores, np.array([[0.5, 1.0], [-1.0, 0.2]]), np.array([0, 1, 1]))
    expect.close(answer, -1.71422, "ln P(y)")


@pytest.mark.exercise("crf_log_probability")
def test_five_positions():
    """Five positions and three labels."""
    scores = np.array(
        [
            [-0.6, -1.2, -1.5],
            [-2.2, -0.3, -1.7],
            [-2.6, 1.7, 1],
            [-2.4, 0.8, -0.9],
            [-2.8, -0.6, -0.4],
        ]
    )
    transitions = np.array([[-2.6, 0, -0.9], [-2.2, 0.5, -2.2], [-0.8, 0.5, -0.7]])
    y = np.array([2, 0, 1, 1, 0])
    expected = -10.166449
    expect.close(crf_log_probability(scores, transitions, y), expected, "ln P(y)", atol=1e-6)


@pytest.mark.exercise("crf_log_probability", edge="a sequence of one position")
def test_one_position():
    """A single position, so there are no transitions."""
    scores = np.array([[1.8, 2.2, 0.4]])
    transitions = np.array([[-2.6, 0.4, -2.3], [2.1, 0, 1.9], [-2.8, 1.4, -2.3]])
    y = np.array([1])
    expected = -0.607382
    expect.close(crf_log_probability(scores, transitions, y), expected, "ln P(y)", atol=1e-6)


@pytest.mark.exercise("crf_log_probability", edge="a long sequence or large scores")
def test_large_scores():
    """Scores and transitions for which exp overflows."""
    scores = np.array([[720.0, 240], [840, 240], [450, -810], [750, -660]])
    transitions = np.array([[750.0, 390], [900, 540]])
    y = np.array([1, 0, 0, 1])
    expected = -2100.0
    expect.close(crf_log_probability(scores, transitions, y), expected, "ln P(y)")


@pytest.mark.exercise("variable_elimination", homework="ch11-ex-student")
def test_student_marginals():
    """The letter and the grade in the student network, with nothing observed."""
    factors = factors_of(STUDENT, STUDENT_TABLES)
    letter = variable_elimination(factors, "L", {}, ["D", "S", "I", "G"])
    expect.close(letter, np.array([0.497664, 0.502336]), "P(L)")
    grade = variable_elimination(factors, "G", {}, ["L", "S", "I", "D"])
    expect.close(grade, np.array([0.362, 0.2884, 0.3496]), "P(G)")


@pytest.mark.exercise("variable_elimination", homework="ch11-ex-student")
def test_explaining_away():
    """Grade C speaks against intelligence, until a hard course or a high SAT score explains it."""
    factors = factors_of(STUDENT, STUDENT_TABLES)
    answer = {
        "grade C": variable_elimination(factors, "I", {"G": 2}, ["L", "S", "D"]),
        "C, hard course": variable_elimination(factors, "I", {"G": 2, "D": 1}, ["L", "S"]),
        "C, high SAT": variable_elimination(factors, "I", {"G": 2, "S": 1}, ["L", "D"]),
    }
    expected = {
        "grade C": np.array([0.921053, 0.078947]),
        "C, hard course": np.array([0.890909, 0.109091]),
        "C, high SAT": np.array([0.421687, 0.578313]),
    }
    names = ["grade C", "C, hard course", "C, high SAT"]
    plot.compare(
        answer,
        expected,
        lambda found: [plot.bars(names, [p[1] for p in found.values()], "P(I = 1)")],
        "The probability of high intelligence under three kinds of evidence",
        x="evidence",
        y="probability",
    )
    expect.close(answer, expected, "P(I | evidence)", atol=1e-6)


@pytest.mark.exercise("variable_elimination")
def test_top_grade():
    """Intelligence in the student network, given grade A."""
    factors = factors_of(STUDENT, STUDENT_TABLES)
    answer = variable_elimination(factors, "I", {"G": 0}, ["L", "S", "D"])
    expect.close(answer, np.array([70 / 181, 111 / 181]), "P(I | G = 0)")


@pytest.mark.exercise("variable_elimination")
def test_undirected_loop():
    """A loop of potentials, over variables with two and three states."""
    factors = [
        (["A", "B"], np.array([[1.0, 6], [1, 8], [1, 3]])),
        (["C", "B"], np.array([[7.0, 1], [9, 2]])),
        (["C", "D", "A"], np.array([[[7.0, 6, 9], [5, 8, 9]], [[8, 5, 5], [3, 7, 4]]])),
    ]
    evidence = {"D": 1}
    order = ["C", "B"]
    expected = [0.223386, 0.514834, 0.26178]
    answer = variable_elimination(factors, "A", evidence, order)
    expect.close(answer, expected, "the distribution", atol=1e-6)


@pytest.mark.exercise("variable_elimination", edge="a factor with no variables left")
def test_constant_factors():
    """Evidence and summing leave some factors with no variables."""
    factors = [
        (["B", "A"], np.array([[3.0, 7, 5], [9, 9, 5]])),
        (["B"], np.array([2.0, 5])),
        (["D", "E"], np.array([[2.0, 7], [8, 6]])),
    ]
    evidence = {"B": 0}
    order = ["D", "E"]
    expected = [0.2, 0.466667, 0.333333]
    answer = variable_elimination(factors, "A", evidence, order)
    expect.close(answer, expected, "the distribution", atol=1e-6)


@pytest.mark.exercise("variable_elimination", edge="nothing to eliminate")
def test_empty_order():
    """Every variable but the query is observed."""
    factors = [(["B", "A", "C"], np.array([[[8.0, 9], [9, 9], [7, 3]], [[9, 3], [8, 2], [3, 9]]]))]
    evidence = {"C": 0, "B": 1}
    expected = [0.45, 0.4, 0.15]
    expect.close(variable_elimination(factors, "A", evidence, []), expected, "the distribution")


@pytest.mark.exercise("variable_elimination", edge="too many variables for a joint table")
def test_long_chain():
    """A chain of 24 variables with three states each."""
    names = [f"X{i}" for i in range(24)]
    table = np.array([[0.9, 0.1, 0.0], [0.0, 0.8, 0.2], [0.1, 0.0, 0.9]])
    factors = [(names[i : i + 2], table) for i in range(23)]
    answer = variable_elimination(factors, "X23", {"X0": 1}, names[1:23])
    expect.close(answer, [0.401144, 0.193794, 0.405062], "the distribution", atol=1e-6)


@pytest.mark.exercise("tree_belief_propagation")
def test_observed_chain():
    """A chain of three nodes whose last one is observed."""
    unary = np.array([[1.0, 1.0], [1.0, 1.0], [0.0, 1.0]])
    pairwise = np.array([[[3.0, 1.0], [1.0, 3.0]], [[3.0, 1.0], [1.0, 3.0]]])
    expected = np.array([[0.375, 0.625], [0.25, 0.75], [0.0, 1.0]])
    expect.close(tree_belief_propagation(unary, [(0, 1), (1, 2)], pairwise), expected, "marginals")


@pytest.mark.exercise("tree_belief_propagation")
def test_star():
    """A star round node 1, with potentials that are not symmetric."""
    unary = np.array([[1.0, 2.0], [1.0, 3.0], [3.0, 1.0], [1.0, 1.0]])
    pairwise = np.array([[[1.0, 4.0], [2.0, 1.0]]] * 3)
    answer = tree_belief_propagation(unary, [(0, 1), (1, 2), (3, 1)], pairwise)
    expect.close(
        answer,
        np.array([[0.6, 0.4], [0.142857, 0.857143], [0.795918, 0.204082], [0.733333, 0.266667]]),
        "marginals",
        atol=1e-6,
    )


@pytest.mark.exercise("tree_belief_propagation")
def test_branching_tree():
    """Five nodes with three states, and a different potential on each edge."""
    unary = np.array([[5.0, 4, 1], [4, 2, 2], [5, 5, 4], [5, 2, 3], [3, 1, 4]])
    edges = [(3, 0), (1, 4), (2, 3), (4, 3)]
    pairwise = np.array(
        [
            [[3.0, 2, 7], [3, 9, 7], [7, 8, 7]],
            [[1, 3, 5], [5, 4, 2], [3, 4, 7]],
            [[1, 2, 4], [8, 9, 4], [7, 8, 9]],
            [[1, 3, 3], [4, 1, 1], [1, 4, 3]],
        ]
    )
    expected = [
        [0.400349, 0.474293, 0.125357],
        [0.439661, 0.21545, 0.344889],
        [0.180011, 0.398144, 0.421845],
        [0.154347, 0.358267, 0.487387],
        [0.239735, 0.0862, 0.674065],
    ]
    expect.close(tree_belief_propagation(unary, edges, pairwise), expected, "marginals", atol=1e-6)


@pytest.mark.exercise("tree_belief_propagation", edge="a large tree")
def test_deep_tree():
    """A chain of 40 strongly coupled nodes, whose first node is observed."""
    unary = np.vstack([[1.0, 0.0], np.ones((39, 2))])
    edges, pairwise = [(i, i + 1) for i in range(39)], np.tile([[50.0, 1], [2, 50]], (39, 1, 1))
    marginals = expect.array(tree_belief_propagation(unary, edges, pairwise), (40, 2), "marginals")
    expected = [[0.973543, 0.026457], [0.686992, 0.313008], [0.638205, 0.361795]]
    expect.close(marginals[[1, 20, 39]], expected, "marginals[[1, 20, 39]]", atol=1e-6)


@pytest.mark.exercise("baum_welch")
def test_visible_states():
    """When each symbol gives its state away, a step just counts the moves."""
    start, obs = np.array([0.5, 0.5]), np.array([0, 0, 0, 1, 1, 0, 1, 1])
    answer = baum_welch(start, np.full((2, 2), 0.5), np.eye(2), obs)
    expected = np.array([1.0, 0.0]), np.array([[1 / 2, 1 / 2], [1 / 3, 2 / 3]]), np.eye(2)
    expect.close(answer, expected, ("pi", "A", "B"))


@pytest.mark.exercise("baum_welch")
def test_weather_step():
    """One step on six symbols."""
    pi, A, B = baum_welch(*WEATHER, 1)
    expect.close(pi, np.array([0.631389, 0.322721, 0.045891]), "pi", atol=1e-6)
    expected_A = np.array(
        [
            [0.580907, 0.264753, 0.154341],
            [0.076299, 0.611392, 0.31231],
            [0.314566, 0.109258, 0.576176],
        ]
    )
    expect.close(A, expected_A, "A", atol=1e-6)
    expected_B = np.array([[0.723131, 0.276869], [0.526957, 0.473043], [0.108283, 0.891717]])
    expect.close(B, expected_B, "B", atol=1e-6)


@pytest.mark.exercise("baum_welch")
def test_three_steps():
    """Three steps on five symbols, with two states."""
    A, B = np.array([[0.7, 0.3], [0.4, 0.6]]), np.array([[0.9, 0.1], [0.2, 0.8]])
    answer = baum_welch(np.array([0.6, 0.4]), A, B, np.array([0, 0, 1, 1, 0]), 3)
    expected = (
        np.array([0.994924, 0.005076]),
        np.array([[0.464682, 0.535318], [0.357583, 0.642417]]),
        np.array([[0.951618, 0.048382], [0.210294, 0.789706]]),
    )
    expect.close(answer, expected, ("pi", "A", "B"), atol=1e-6)


@pytest.mark.exercise("baum_welch", edge="a symbol that is never seen")
def test_unseen_symbol():
    """A sequence of two symbols, in which the last symbol never occurs."""
    pi = np.array([0.75, 0.25])
    A = np.array([[0.25, 0.75], [0.35, 0.65]])
    B = np.array([[0.4, 0.25, 0.35], [0.05, 0.55, 0.4]])
    obs = np.array([1, 0])
    expected = (
        [0.520833, 0.479167],
        [[0.727273, 0.272727], [0.811594, 0.188406]],
        [[0.595786, 0.404214, 0], [0.326531, 0.673469, 0]],
    )
    expect.close(baum_welch(pi, A, B, obs, 1), expected, ("pi", "A", "B"), atol=1e-6)


@pytest.mark.exercise("baum_welch", edge="a divisor of 0")
def test_unreachable_state():
    """One state is never reached, and another only at the last step."""
    pi = np.array([1.0, 0, 0])
    A = np.array([[0.7, 0.3, 0], [0.2, 0.5, 0.3], [0.1, 0.3, 0.6]])
    B = np.array([[0.6, 0.4, 0], [0, 0, 1], [0.2, 0.3, 0.5]])
    obs = np.array([0, 1, 0, 2])
    expected = (
        [1, 0, 0],
        [[0.666667, 0.333333, 0], [0.2, 0.5, 0.3], [0.1, 0.3, 0.6]],
        [[0.666667, 0.333333, 0], [0, 0, 1], [0.2, 0.3, 0.5]],
    )
    expect.close(baum_welch(pi, A, B, obs, 1), expected, ("pi", "A", "B"), atol=1e-6)


@pytest.mark.exercise("baum_welch", edge="a long sequence")
def test_long_sequence_step():
    """600 symbols over an alphabet of six, enough for underflow."""
    pi = np.array([0.6, 0.4])
    A = np.array([[0.7, 0.3], [0.2, 0.8]])
    B = np.array([[0.3, 0.3, 0.2, 0.1, 0.05, 0.05], [0.05, 0.1, 0.1, 0.2, 0.25, 0.3]])
    obs = np.tile([0, 1, 2, 5, 3, 4], 100)
    expected = (
        [0.937941, 0.062059],
        [[0.631052, 0.368948], [0.263007, 0.736993]],
        [
            [0.302927, 0.303537, 0.224168, 0.052012, 0.068299, 0.049057],
            [0.068848, 0.06841, 0.125388, 0.248975, 0.237283, 0.251097],
        ],
    )
    expect.close(baum_welch(pi, A, B, obs, 1), expected, ("pi", "A", "B"), atol=1e-6)


@pytest.mark.exercise("chow_liu_tree")
def test_two_bits_and_their_number():
    """Two independent bits each hang on the number that they spell."""
    edges, information = chow_liu_tree(np.array([[0, 0, 0], [0, 1, 1], [1, 0, 2], [1, 1, 3]]))
    expect.same_set_of_sets(edges, [{0, 2}, {1, 2}], "edges")
    expect.close(information, np.log(4), "information")


@pytest.mark.exercise("chow_liu_tree")
def test_wine_tree():
    """Seven measurements of 178 wines, each coded as low, middling or high."""
    columns = {
        "alcohol": 0,
        "phenols": 5,
        "flavanoids": 6,
        "colour": 9,
        "hue": 10,
        "OD ratio": 11,
        "proline": 12,
    }
    edges, information = chow_liu_tree(wine_thirds()[:, list(columns.values())])
    expected = [(0, 3), (2, 3), (1, 2), (2, 5), (2, 4), (2, 6)]
    names, angles = list(columns), np.linspace(0, 2 * np.pi, 7, endpoint=False)
    places = {name: (np.sin(a), np.cos(a)) for name, a in zip(names, angles, strict=True)}
    plot.compare(
        edges,
        expected,
        lambda tree: [
            plot.graph(places, [(names[i], names[j]) for i, j in tree], "tree", directed=False)
        ],
        "The tree of dependencies between seven measurements of wine",
        x="",
        y="",
    )
    expect.same_set_of_sets(edges, expected, "edges")
    expect.close(information, 1.792336, "information")


@pytest.mark.exercise("chow_liu_tree", edge="a constant column")
def test_constant_column():
    """One column is constant, so it may be joined to either of the others."""
    X = np.array([[0, 0, 2], [0, 0, 0], [1, 0, 1], [1, 0, 1], [1, 0, 2]])
    edges, information = chow_liu_tree(X)
    edges = sorted(np.sort(expect.array(edges, (2, 2), "edges", below=3)).tolist())
    expect.one_of(edges, [[[0, 1], [0, 2]], [[0, 2], [1, 2]]], "the sorted edges")
    expect.close(information, 0.39575279, "information")
