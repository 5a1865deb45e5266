"""Known mistakes of chapter 11: probabilistic graphical models."""

from itertools import combinations
from math import prod

import numpy as np

from grader import mistake
from reference import ch11_graphical_models as reference

mistake(
    "hmm_parameter_counts",
    "Your free counts equal the entries. Once all but one probability of a distribution are "
    "chosen, is the last one free?",
    change={"[K - 1, K * (K - 1), K * (V - 1)]": "[K, K * K, K * V]"},
)
mistake(
    "hmm_parameter_counts",
    "You subtract one parameter from each matrix. How many distributions does a matrix contain?",
    change={"K * (K - 1), K * (V - 1)": "K * K - 1, K * V - 1"},
)
mistake(
    "hmm_parameter_counts",
    "Your free count for B makes each column sum to 1. Each state has a distribution over the "
    "symbols, so each row sums to 1.",
    change={"K * (V - 1)": "(K - 1) * V"},
)
mistake(
    "hmm_parameter_counts",
    "You give A two entries for each state. It has one for every pair of states, from and to.",
    change={"K * K": "2 * K"},
)

mistake(
    "network_parameter_counts",
    "You count every entry of a table. Each distribution sums to 1, so its last entry is not free.",
    change={"(n_states[node] - 1)": "n_states[node]"},
)
mistake(
    "network_parameter_counts",
    "You count 2 states for each parent, as in the bound D·2^k of 11.2.1. That is true only for "
    "binary parents.",
    change={"prod(n_states[parent] for parent in parents[node])": "2 ** len(parents[node])"},
)
mistake(
    "network_parameter_counts",
    "You sum the parents' numbers of states. How many joint configurations do several parents "
    "have?",
    change={
        "prod(n_states[parent] for parent in parents[node])": (
            "max(1, sum(n_states[parent] for parent in parents[node]))"
        )
    },
)


@mistake(
    "network_parameter_counts",
    "You subtract one parameter from each table. Every configuration of the parents has its own "
    "distribution, and each one sums to 1.",
)
def one_constraint(parents, n_states):
    return {n: prod(n_states[name] for name in [n, *parents[n]]) - 1 for n in parents}


@mistake(
    "network_parameter_counts",
    "Your counts are 2 to the power of the node's states, as the notes' reading of D·2^k suggests. "
    "The size of a table depends on the node's parents.",
)
def states_as_exponent(parents, n_states):
    return {node: 2 ** n_states[node] for node in parents}


mistake(
    "network_parameter_counts",
    "You omit one state of each parent. Every configuration of the parents needs a distribution; "
    "only the node's own last state is not free.",
    change={"n_states[parent] for": "n_states[parent] - 1 for"},
)


mistake(
    "network_joint_probability",
    "You add the nodes' probabilities. The joint probability is their product.",
    change={"np.prod(cells)": "np.sum(cells)"},
)
mistake(
    "network_joint_probability",
    "The roots are missing from your product. A node with no parents still has a probability.",
    change={"for node in parents": "for node in parents if parents[node]"},
)
mistake(
    "network_joint_probability",
    "This is the logarithm of the probability. Return the probability itself.",
    change={"np.prod(cells)": "_log(np.array(cells)).sum()"},
)


@mistake(
    "network_joint_probability",
    "You reverse the states of a node with three states. The state is the index into the table as "
    "given, whatever the notes call the grades.",
)
def grades_backwards(parents, tables, states):
    flipped = {n: 2 - s if tables[n].shape[-1] == 3 else s for n, s in states.items()}
    return reference.network_joint_probability(parents, tables, flipped)


mistake(
    "markov_blanket",
    "These are only the neighbours, as in an undirected graph. Observing a child makes a node "
    "dependent on that child's other parents.",
    change={"parents | children | partners": "parents | children"},
)
mistake(
    "markov_blanket",
    "The node is in its own blanket. It is a parent of its children, but not one of their other "
    "parents.",
    change={" - {node}": ""},
)
mistake(
    "markov_blanket",
    "You include the parents' other children. The blanket needs the children's other parents.",
    change={
        "{parent for parent, child in edges if child in children}": (
            "{child for parent, child in edges if parent in parents}"
        )
    },
)

mistake(
    "learn_network_tables",
    "Each whole table sums to 1, so it is a joint distribution. Each configuration of the parents "
    "needs its own divisor.",
    change={"counts.sum(axis=-1, keepdims=True)": "counts.sum()"},
)
mistake(
    "learn_network_tables",
    "alpha has no effect on your tables. It belongs in every count, and so in every divisor.",
    change={"counts += alpha": "pass"},
)
mistake(
    "learn_network_tables",
    "Your roots are not smoothed. A root gets alpha like any other node.",
    change={"counts += alpha": "counts += alpha * bool(parents[node])"},
)
mistake(
    "learn_network_tables",
    "Each combination is counted once, however often it occurs. Adding through an index array "
    "ignores repeated indices.",
    change={
        "np.add.at(counts, tuple(data[name] for name in family), 1)": (
            "counts[tuple(data[name] for name in family)] += 1"
        )
    },
)
mistake(
    "learn_network_tables",
    "A configuration of the parents that never occurs gets a row of zeros. It should be uniform.",
    change={
        "counts[counts.sum(axis=-1) == 0] = 1": "pass",
        "counts.sum(axis=-1, keepdims=True)": "counts.sum(axis=-1, keepdims=True).clip(1e-300)",
    },
)
mistake(
    "learn_network_tables",
    "You add alpha to the divisor only once, so your distributions sum to more than 1. It is "
    "added to each of the s counts.",
    change={
        "counts[counts.sum(axis=-1) == 0] = 1": (
            "unseen = counts.sum(axis=-1) <= alpha * n_states[node] + 1e-9\n"
            "        counts[unseen] = 1"
        ),
        "tables[node] = counts / counts.sum(axis=-1, keepdims=True)": (
            "extra = alpha * (n_states[node] - 1) * ~unseen\n"
            "        tables[node] = counts / (counts.sum(axis=-1) - extra)[..., None]"
        ),
    },
)


@mistake(
    "partition_function",
    "You sum each table on its own and multiply the totals. A variable that two factors share must "
    "be in the same state in both.",
)
def product_of_sums(factors):
    return prod(table.sum() for _, table in factors)


@mistake(
    "partition_function",
    "You treat the tables as energies and take exp(-H). They already contain the potentials.",
)
def energies(factors):
    return reference.partition_function([(scope, np.exp(-table)) for scope, table in factors])


@mistake(
    "partition_function",
    "Of two factors with the same scope, only the later one counts. Both belong in the product.",
)
def keyed_by_scope(factors):
    unique = {tuple(scope): table for scope, table in factors}
    return reference.partition_function([(list(scope), unique[scope]) for scope in unique])


@mistake(
    "partition_function",
    "You add the potentials of a joint state. Multiply them, and sum only over the states.",
)
def sum_of_potentials(factors):
    sizes = {name: table.shape[k] for scope, table in factors for k, name in enumerate(scope)}
    return prod(sizes.values()) * sum(table.mean() for _, table in factors)


@mistake(
    "partition_function",
    "You visit only the states 0 and 1 of each variable. A table's shape says how many there are.",
)
def binary_states(factors):
    return reference.partition_function(
        [(scope, table[(slice(2),) * table.ndim]) for scope, table in factors]
    )


mistake(
    "ising_mean_field",
    "You update all the means simultaneously from the previous sweep. Each update should use the "
    "earlier updates of the same sweep.",
    change={
        "for i in range(len(m)):": "old = m.copy()\n        for i in range(len(m)):",
        "J[i] @ m": "J[i] @ old",
    },
)
mistake(
    "ising_mean_field",
    "When start contains integers, your means are truncated to integers. A copy keeps the dtype "
    "of the original array.",
    change={"start.astype(float)": "start.copy()"},
)
mistake(
    "ising_mean_field",
    "Your couplings are halved. The sum over i < j contains each pair once, so the update uses "
    "all of J[i, j].",
    change={"J[i] @ m": "J[i] @ m / 2"},
)

mistake(
    "maximal_cliques",
    "You list every clique. Omit those that are a subset of a larger one.",
    change={"not any(c < larger for larger in cliques)": "c"},
)
mistake(
    "maximal_cliques",
    "You keep only the cliques of the greatest size. A smaller clique is maximal too, if no node "
    "can be added to it.",
    change={"c < larger": "len(c) < len(larger)"},
)
mistake(
    "maximal_cliques",
    "Nodes with no edges are missing. Each one is a maximal clique by itself.",
    change={"if not any(": "if len(c) > 1 and not any("},
)
mistake(
    "maximal_cliques",
    "You detect an edge only when its endpoints are in the order of the nodes. Either endpoint "
    "may be first.",
    change={"{*edges, *((b, a) for a, b in edges)}": "{(b, a) for a, b in edges}"},
)
mistake(
    "maximal_cliques",
    "You detect an edge only when its later node is listed first. Either endpoint may be first.",
    change={"{*edges, *((b, a) for a, b in edges)}": "set(edges)"},
)


def _reaches(edges, x, y, passes):
    """Whether some path from x to y has passes(node, is a collider) at each inner node."""
    links = [*edges, *((b, a) for a, b in edges)]

    def extend(path):
        if len(path) > 2:
            a, m, b = path[-3:]
            if not passes(m, (a, m) in edges and (b, m) in edges):
                return False
        steps = [b for a, b in links if a == path[-1] and b not in path]
        return path[-1] == y or any(extend([*path, step]) for step in steps)

    return extend([x])


@mistake(
    "d_separated",
    "Your colliders unblock a path only when they are observed themselves. What does an observed "
    "descendant tell you about a collider?",
)
def no_descendants(edges, x, y, given):
    return not _reaches(edges, x, y, lambda m, collider: (m in given) == collider)


@mistake(
    "d_separated",
    "Your colliders unblock a path when a child is observed, but not a more distant descendant. "
    "Any observed descendant unblocks it.",
)
def children_only(edges, x, y, given):
    opened = {*given, *(parent for parent, child in edges if child in given)}
    return not _reaches(
        edges, x, y, lambda m, collider: m in opened if collider else m not in given
    )


@mistake(
    "d_separated",
    "You treat a collider like a chain or a fork. It has the opposite behaviour: observing it "
    "unblocks the path.",
)
def undirected(edges, x, y, given):
    return not _reaches(edges, x, y, lambda m, collider: m not in given)


@mistake(
    "d_separated",
    "Your colliders block a path even when they are observed. Observing a common effect makes its "
    "causes dependent.",
)
def closed_colliders(edges, x, y, given):
    return not _reaches(edges, x, y, lambda m, collider: not collider and m not in given)


@mistake("d_separated", "Your edges are reversed. Each edge is (parent, child).")
def reversed_arrows(edges, x, y, given):
    return reference.d_separated([(b, a) for a, b in edges], x, y, given)


mistake(
    "d_separated",
    "Your answer says whether x and y are connected. True should mean that every path is blocked.",
    change={"all(node != y": "any(node == y"},
)

mistake(
    "ancestral_samples",
    "You always take the most probable state. Draw each state with the probability in its row.",
    change={
        "rng.random((n, 1)) >= rows.cumsum(axis=-1)[..., :-1]": (
            "np.tile(np.arange(rows.shape[-1]), (n, 1)) < rows.argmax(axis=-1)[..., None]"
        )
    },
)
mistake(
    "ancestral_samples",
    "Every node gets the same random numbers, which correlates the nodes. Create one generator, "
    "and use it for all draws.",
    change={"rng.random": "np.random.default_rng(seed).random"},
)
mistake(
    "ancestral_samples",
    "The seed has no effect on your samples. Create your generator from it.",
    change={"default_rng(seed)": "default_rng(0)"},
)

mistake(
    "viterbi_trellis",
    "This is the forward table, which sums all the paths into a state. Viterbi keeps only the "
    "best one.",
    change={".max(axis=0)": ".sum(axis=0)"},
)
mistake(
    "viterbi_trellis",
    "Your A is transposed. A[i, j] is the transition from the earlier state i to the later state "
    "j.",
    change={"* A)": "* A.T)"},
)
mistake(
    "viterbi_trellis",
    "Your first row omits the first symbol. The initial state emits one too.",
    change={"[pi * B[:, obs[0]]]": "[pi]"},
)
mistake(
    "viterbi_trellis",
    "Your first row omits pi. A path's probability includes that of its initial state.",
    change={"[pi * B[:, obs[0]]]": "[B[:, obs[0]]]"},
)
mistake(
    "viterbi_trellis",
    "You choose the best previous state before you multiply by its transition probability. The "
    "maximum is over δ times the transition, for each new state.",
    change={"(delta[-1][:, None] * A).max(axis=0)": "delta[-1].max() * A[delta[-1].argmax()]"},
)

mistake(
    "viterbi",
    "You take the best state of each step separately, and these need not form the best path. "
    "Follow the back-pointers from the last state.",
    change={"moves.argmax(axis=0)": "np.full(len(pi), delta.argmax())"},
)
mistake(
    "viterbi",
    "Your path runs from the last step to the first. Reverse it after following the back-pointers.",
    change={"path[::-1]": "path"},
)
mistake(
    "viterbi",
    "Your A is transposed. A[i, j] is the transition from the earlier state i to the later state "
    "j.",
    change={"+ log_A": "+ log_A.T"},
)
mistake(
    "viterbi",
    "You return the probability of the path. log_prob is its natural logarithm.",
    change={"float(delta.max())": "float(np.exp(delta.max()))"},
)
mistake(
    "viterbi",
    "pi has no effect on your path or its probability. It belongs in the first step.",
    change={"log_pi + log_B": "log_B"},
)
mistake(
    "viterbi",
    "Your states are indexed from 1, like the boxes of the homework. Index them from 0.",
    change={"np.array(path[::-1])": "np.array(path[::-1]) + 1"},
)
mistake(
    "viterbi",
    "Your first step omits the first symbol. The initial state emits one too.",
    change={"log_pi + log_B[:, obs[0]]": "log_pi"},
)

mistake(
    "hmm_log_likelihood",
    "Your A is transposed. A[i, j] is the transition from the earlier state i to the later state "
    "j.",
    change={"_log_forward(pi, A, ": "_log_forward(pi, A.T, "},
)
mistake(
    "hmm_log_likelihood",
    "You apply a transition before the first symbol. pi is already the distribution of the state "
    "that emits it.",
    change={"_log_forward(pi, ": "_log_forward(pi @ A, "},
)
mistake(
    "hmm_log_likelihood",
    "On a long sequence your α underflows to 0. Taking the logarithm at the end is too late.",
    change={
        "np.logaddexp.reduce(_log_forward(pi, A, B, obs)[-1])": (
            "_log(np.exp(_log_forward(pi, A, B, obs)[-1]).sum())"
        )
    },
)


@mistake(
    "hmm_log_likelihood",
    "This is the probability of the best path alone. P(obs) is the sum over all the paths.",
)
def best_path_only(pi, A, B, obs):
    return reference.viterbi(pi, A, B, obs)[1]


@mistake("hmm_log_likelihood", "You return P(obs) itself. Return its natural logarithm.")
def plain_probability(pi, A, B, obs):
    return np.exp(reference.hmm_log_likelihood(pi, A, B, obs))


@mistake(
    "hmm_log_likelihood",
    "The probability of the first symbol is missing from your total. The first step has a scale "
    "factor too.",
)
def first_scale_dropped(pi, A, B, obs):
    return reference.hmm_log_likelihood(pi, A, B, obs) - np.log(pi @ B[:, obs[0]])


mistake(
    "hmm_log_likelihood",
    "You keep only the largest entry of the last α. P(obs) is the sum over all the final states.",
    change={"np.logaddexp.reduce(_log_forward": "np.max(_log_forward"},
)


mistake(
    "hmm_state_posteriors",
    "Your posteriors use only the symbols up to t. β accounts for the later ones.",
    change={" + _log_backward(A, B, obs)": ""},
)
mistake(
    "hmm_state_posteriors",
    "Your backward pass uses A transposed. β_t(i) sums over the destination states j of "
    "transitions from i.",
    change={"_log_backward(A, ": "_log_backward(A.T, "},
)
mistake(
    "hmm_state_posteriors",
    "Your backward pass uses the symbol at t, which α has already counted. β_t starts with the "
    "symbol at t + 1.",
    change={"emitted[t + 1]": "emitted[t]"},
)
mistake(
    "hmm_state_posteriors",
    "On a long sequence α·β underflows, and you divide 0 by 0. Rescale both at each step, or work "
    "with logarithms.",
    change={
        "np.exp(log_joint - np.logaddexp.reduce(log_joint, axis=1, keepdims=True))": (
            "np.exp(log_joint) / np.exp(log_joint).sum(axis=1, keepdims=True)"
        )
    },
)
mistake(
    "hmm_state_posteriors",
    "Your β runs from the last step to the first, while α runs forward. Pair them at the same t.",
    change={"_log_backward(A, B, obs)": "_log_backward(A, B, obs)[::-1]"},
)

mistake(
    "crf_log_probability",
    "You subtract the total score of the best sequence. Z is the sum of exp S over all the "
    "sequences.",
    change={
        "np.logaddexp.reduce(log_alpha[:, None]": "np.max(log_alpha[:, None]",
        "np.logaddexp.reduce(log_alpha))": "log_alpha.max())",
    },
)
mistake(
    "crf_log_probability",
    "Your recursion for Z uses the transitions transposed. The row is the earlier label.",
    change={"+ transitions, axis=0": "+ transitions.T, axis=0"},
)
mistake(
    "crf_log_probability",
    "This is the total S(y) alone. Subtract ln Z to make it a log probability.",
    change={" - np.logaddexp.reduce(log_alpha))": ")"},
)
mistake(
    "crf_log_probability",
    "Your S(y) includes a transition from the last label to the first. Position 0 has no label "
    "before it.",
    change={"transitions[y[:-1], y[1:]]": "transitions[np.roll(y, 1), y]"},
)

mistake(
    "variable_elimination",
    "Your answer is not normalised. Divide by its sum to condition on the evidence.",
    change={"weights / weights.sum()": "weights"},
)
mistake(
    "variable_elimination",
    "The evidence has no effect on your answer. Fix an observed variable at its state; do not sum "
    "over it.",
    change={"pool = []": "pool, order, evidence = [], [*order, *evidence], {}"},
)
mistake(
    "variable_elimination",
    "A variable observed in state 0 is treated as unobserved. Test whether its name is in the "
    "evidence, not whether its state is true.",
    change={
        "pool = []": (
            "pool, order = [], [*order, *(name for name in evidence if not evidence[name])]\n"
            "    evidence = {name: state for name, state in evidence.items() if state}"
        )
    },
)
mistake(
    "variable_elimination",
    "You sum a variable out of each factor separately. Multiply the factors that contain it first.",
    change={
        "pool.append((rest, _sum_product(used, rest)))": (
            "pool += [([n for n in s if n != variable], t.sum(axis=s.index(variable)))"
            " for s, t in used]"
        )
    },
)

mistake(
    "tree_belief_propagation",
    "You use an edge's table the same way in both directions. Its rows correspond to the endpoint "
    "that is listed first.",
    change={"table, table.T": "table, table"},
)
mistake(
    "tree_belief_propagation",
    "You use every table transposed. For the edge (i, j), the rows correspond to i.",
    change={"table, table.T": "table.T, table"},
)
mistake(
    "tree_belief_propagation",
    "Your messages keep the best state of the sender, which is max-product. Marginals need the sum "
    "over its states.",
    change={"belief(k, i) @ links[k][i]": "(belief(k, i)[:, None] * links[k][i]).max(axis=0)"},
)
mistake(
    "tree_belief_propagation",
    "Each node gets information only from its neighbours. A message also includes the messages "
    "that the sender received from the rest of the tree.",
    change={"belief(k, i) @": "unary[k] @"},
)
mistake(
    "tree_belief_propagation",
    "Each of your rows sums to Z. A marginal is a distribution, so it sums to 1.",
    change={"weights / weights.sum()": "weights"},
)
mistake(
    "tree_belief_propagation",
    "You use an edge's table the same way in both directions. Its rows correspond to the endpoint "
    "that is listed first.",
    change={"table, table.T": "table.T, table.T"},
)

mistake(
    "baum_welch",
    "Your rows of A do not sum to 1. The last step has no outgoing transition, so its γ is not in "
    "the divisor.",
    change={
        "_normalised_rows(xi.sum(axis=0), A)": (
            "_normalised_rows(xi.sum(axis=0), A)"
            " * (1 - gamma[-1] / np.maximum(gamma.sum(axis=0), 1e-300))[:, None]"
        )
    },
)
mistake(
    "baum_welch",
    "Your B omits the last symbol. Only the sums for A stop one step early.",
    change={"gamma.T @ symbols": "gamma[:-1].T @ symbols[:-1]"},
)
mistake(
    "baum_welch",
    "Your pi does not change. It is learnt too, from the posterior of the first state.",
    change={"pi = gamma[0]": "pass"},
)
mistake(
    "baum_welch",
    "Your ξ is the product of two posteriors, as if neighbouring states were independent. It needs "
    "the transition between them.",
    change={"xi.sum(axis=0)": "gamma[:-1].T @ gamma[1:]"},
)
mistake(
    "baum_welch",
    "You stop after one step. Each further step starts from the model that the last one gave.",
    change={"range(steps)": "range(1)"},
)

mistake(
    "chow_liu_tree",
    "Your information is in bits. Use the natural logarithm.",
    change={"np.log(joint[seen]": "np.log2(joint[seen]"},
)
mistake(
    "chow_liu_tree",
    "This is the spanning tree of minimum information. The maximum-likelihood tree has the "
    "maximum.",
    change={"max(crossing": "min(crossing"},
)


@mistake(
    "chow_liu_tree",
    "You take the best d - 1 edges, even when they form a cycle. Each edge must connect a new "
    "column.",
)
def best_edges(X):
    pairs = combinations(range(X.shape[1]), 2)
    gain = {pair: reference.chow_liu_tree(X[:, pair])[1] for pair in pairs}
    edges = sorted(gain, key=gain.get, reverse=True)[: X.shape[1] - 1]
    return edges, sum(gain[edge] for edge in edges)
