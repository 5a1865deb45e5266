"""Known mistakes of chapter 10."""

import numpy as np

from grader import mistake
from reference import ch10_semi_supervised as reference

# Classifiers that teach themselves

mistake(
    "confident_pseudo_labels",
    "A confident prediction overwrites a given label. Only samples with -1 may get a pseudo-label.",
    change={"(y == -1) & ": ""},
)
mistake(
    "confident_pseudo_labels",
    "You reject a probability equal to the threshold. The rule says at least the threshold.",
    change={">=": ">"},
)
mistake(
    "confident_pseudo_labels",
    "Every unlabelled sample gets a class, however low its probability. Below the threshold it "
    "keeps -1.",
    change={">= threshold": ">= 0"},
)

PLAIN_EXP = {"np.exp(scores - scores.max(axis=1, keepdims=True))": "np.exp(scores)"}
mistake(
    "self_training",
    "Your labels are those of the first round. Each round must recompute the means, including the "
    "newly labelled samples.",
    change={"_class_means(X, labels)": "_class_means(X, y)"},
)
mistake(
    "self_training",
    "Your posteriors are overconfident: the exponent lacks its factor ½.",
    change={" / 2": ""},
)
mistake(
    "self_training",
    "Later rounds change labels that were already assigned. An assigned label never changes.",
    change={"(labels == -1)": "(y == -1)"},
)
mistake(
    "self_training",
    "A sample far from every mean stays unlabelled, as it does when the exponentials underflow. "
    "The posterior depends only on the differences between the exponents.",
    change={**PLAIN_EXP, "odds.sum(axis=1, keepdims=True)": "(odds.sum(1)[:, None] + 1e-300)"},
)
mistake(
    "self_training",
    "You compare the exponentials themselves with the threshold. Posteriors sum to 1 over the "
    "classes.",
    change={"_softmax(": "np.exp("},
)

mistake(
    "co_training",
    "Your most confident sample is the one nearest to a mean. Confidence is the difference "
    "between the squared distances to the two nearest means.",
    change={"(ranked[:, 1] - ranked[:, 0])": "(-ranked[:, 0])"},
)
mistake(
    "co_training",
    "Your confidence is a difference of distances. It is a difference of squared distances.",
    change={"np.sort(distances, axis=1)": "np.sort(distances, axis=1) ** 0.5"},
)
mistake(
    "co_training",
    "Your means come from the given labels alone, so neither view learns from the other. Use all "
    "the labels so far.",
    change={"_class_means(view, labels)": "_class_means(view, y)"},
)
mistake(
    "co_training",
    "You count each turn as a round. A round has two turns, one for each view.",
    change={"[view1, view2] * rounds": "([view1, view2] * rounds)[:rounds]"},
)
mistake(
    "co_training",
    "Your confidence compares the farthest mean with the nearest. With three or more classes "
    "that is not the second nearest.",
    change={"ranked[:, 1]": "ranked[:, -1]"},
)

# Clustering

ONE_ROUND = {"(centres == previous).all()": "True"}
STOPS_AT_ONCE = (
    "This is the result of the first round. If you test whether the centres moved, are the old "
    "ones a copy, or the same array?"
)
ZEROED = {"centres.astype(float)": "np.zeros(centres.shape)"}
EMPTY = "The centre of an empty cluster moves to the origin. It must remain unchanged."

mistake(
    "seeded_kmeans",
    "Seeds change cluster even when keep_seeds is true. Then each stays with its own class.",
    change={"if keep_seeds": "if False"},
)
mistake(
    "seeded_kmeans",
    "Seeds keep their class even when keep_seeds is false. Then they only initialise the centres.",
    change={"if keep_seeds": "if True"},
)
mistake("seeded_kmeans", STOPS_AT_ONCE, change=ONE_ROUND)
mistake("seeded_kmeans", EMPTY, change=ZEROED)
mistake(
    "seeded_kmeans",
    "For integer samples your centres are truncated to integers. An array with the dtype of X "
    "cannot store a mean.",
    change={"centres.astype(float)": "centres.astype(X.dtype)"},
)
mistake(
    "seeded_kmeans",
    "The seeds of class 0 are not kept in their cluster. Only -1 marks an unlabelled sample.",
    change={"y == -1": "y <= 0"},
)

mistake(
    "cop_kmeans",
    "A constraint works only if the earlier sample is listed first. A pair applies in either "
    "order.",
    change={"partners[first].append(second)": "pass"},
)
mistake(
    "cop_kmeans",
    "A constraint works only when the later sample is listed first. A pair applies in either "
    "order.",
    change={"partners[second].append(first)": "pass"},
)
mistake(
    "cop_kmeans",
    "The must-link pairs have no effect on your clusters.",
    change={"required <= {c} and ": ""},
)
mistake(
    "cop_kmeans",
    "The cannot-link pairs have no effect on your clusters.",
    change={" and c not in banned": ""},
)
mistake(
    "cop_kmeans",
    "A sample with no allowed cluster is assigned to its nearest one, which violates a "
    "constraint. The answer is then None.",
    change={"return None": "allowed = order"},
)
mistake("cop_kmeans", STOPS_AT_ONCE, change=ONE_ROUND)
mistake("cop_kmeans", EMPTY, change=ZEROED)

# Graphs

mistake(
    "knn_affinity_graph",
    "Your matrix is not symmetric. When j is a neighbour of i, both entries get the weight.",
    change={"(near | near.T)": "near"},
)
mistake(
    "knn_affinity_graph",
    "You join only samples that are each other's neighbours. One direction is enough.",
    change={"near | near.T": "near & near.T"},
)
mistake(
    "knn_affinity_graph",
    "Pairs that are neighbours in one direction only get half their weight. Every joined pair "
    "gets all of it.",
    change={"(near | near.T)": "(near / 2 + near.T / 2)"},
)
mistake(
    "knn_affinity_graph",
    "The right pairs are joined, but the exponent lacks the 2 in 2·sigma².",
    change={"2 * sigma**2": "sigma**2"},
)
mistake(
    "knn_affinity_graph",
    "You take exactly k neighbours. Any others at the same distance as the k-th count too.",
    change={
        "squared <= np.sort(squared, axis=1)[:, [k - 1]]": (
            "squared.argsort(axis=1, kind='stable').argsort(axis=1) < k"
        )
    },
)
mistake(
    "knn_affinity_graph",
    "Each sample has one neighbour too few. Does it count itself among its k nearest?",
    change={"np.sort(squared, axis=1)": "np.sort(np.where(squared < np.inf, squared, 0), axis=1)"},
)

mistake(
    "harmonic_label_propagation",
    "Every edge has the same weight in your means. Weight each neighbour by W[i, j].",
    change={"F = _one_hot(y)": "F, W = _one_hot(y), (W > 0) * 1.0"},
)
mistake(
    "harmonic_label_propagation",
    "You average once, so a label reaches only its neighbours. All the equations must be "
    "satisfied simultaneously.",
    change={"laplacian[free][:, free]": "np.diag(W.sum(axis=1)[free])"},
)
mistake(
    "harmonic_label_propagation",
    "You return only the rows of the unlabelled nodes. F has a row for every node.",
    change={"return F": "return F[free]"},
)


@mistake(
    "harmonic_label_propagation",
    "Your scores are those of a fixed number of averaging iterations, which have not converged. "
    "Solve the equations, or iterate until nothing changes.",
)
def hundred_sweeps(W, y):
    F, free = (y[:, None] == np.arange(y.max() + 1)) * 1.0, y == -1
    for _ in range(100):
        F[free] = W[free] @ F / W[free].sum(axis=1, keepdims=True)
    return F


mistake(
    "label_spreading",
    "Your scores are too large by one common factor. In the equation, Y is multiplied by 1 - "
    "alpha.",
    change={"(1 - alpha) * ": ""},
)
mistake(
    "label_spreading",
    "You divide each row of W by its sum. S is divided by the square roots of the degrees of both "
    "endpoints.",
    change={"np.outer(roots, roots)": "roots[:, None] ** 2"},
)
mistake(
    "label_spreading",
    "alpha and 1 - alpha are swapped. alpha is the weight of the neighbours' term.",
    change={"- alpha * S, (1 - alpha)": "- min(1 - alpha, 1 - 1e-9) * S, alpha"},
)
mistake(
    "label_spreading",
    "A node with no edges turns your scores into NaN, as 0/0 does. Its row and column of S are "
    "zeros.",
    change={"np.inf": "np.nan"},
)


@mistake(
    "label_spreading",
    "You rescale each row of F to sum to 1. Return the solution of the equation as it is.",
)
def rescales_rows(W, y, alpha):
    F = reference.label_spreading(W, y, alpha)
    return F / F.sum(axis=1, keepdims=True).clip(1e-300)


# The semi-supervised support vector machine

mistake(
    "s3vm_objective",
    "Unlabelled samples are in your first sum too, where y = 0 makes each cost C. That sum is "
    "over the labelled ones.",
    change={"[y != 0]": ""},
)
mistake(
    "s3vm_objective",
    "Labelled samples are in your last sum too. It is over the unlabelled ones.",
    change={"[y == 0]": ""},
)
mistake(
    "s3vm_objective",
    "You penalise unlabelled samples as if they were all of class +1. Only their distance from "
    "the boundary counts, on either side.",
    change={"np.abs(f)": "f"},
)
mistake("s3vm_objective", "Your first term is ‖w‖², without its ½.", change={" / 2": ""})
mistake(
    "s3vm_objective",
    "Your first term is ½‖w‖. The length is squared.",
    change={"w @ w": "np.linalg.norm(w)"},
)

mistake(
    "s3vm_descent",
    "Your gradient lacks the term from ½‖w‖², which shrinks w at every step.",
    change={"(w - pull @ X)": "(-pull @ X)"},
)
mistake(
    "s3vm_descent",
    "Unlabelled samples have no effect on your steps. Inside the margin, each pushes the boundary "
    "away from itself.",
    change={"np.sign(f)": "0"},
)
mistake(
    "s3vm_descent",
    "b moves the wrong way. Check the sign of ∂J/∂b.",
    change={"b + rate": "b - rate"},
)
mistake(
    "s3vm_descent",
    "You shrink b along with w. The term ½‖w‖² does not include the bias.",
    change={"pull.sum()": "(pull.sum() - b)"},
)
mistake(
    "s3vm_descent",
    "Samples exactly on the margin contribute to your gradient. At a non-differentiable point "
    "they contribute nothing.",
    change={"< 1": "<= 1"},
)
mistake(
    "s3vm_descent",
    "An unlabelled sample with f(x) = 0 acts as class +1. That point is non-differentiable too, "
    "so it contributes nothing.",
    change={"np.sign(f)": "np.where(f >= 0, 1, -1)"},
)
mistake(
    "s3vm_descent",
    "Unlabelled samples inside the margin all act as class +1. What is the derivative of |f| "
    "where f is negative?",
    change={"costs * sides *": "costs * np.where(y == 0, abs(sides), y) *"},
)

# Mixtures

mistake(
    "partly_labelled_log_likelihood",
    "The labels have no effect on your result. A labelled sample counts only its own class.",
    change={"y != -1": "np.zeros(len(y), bool)"},
)
mistake(
    "partly_labelled_log_likelihood",
    "Your labelled samples contribute only the density. Include the prior of their class.",
    change={"joint[known, y[known]]": "(joint - np.log(priors))[known, y[known]]"},
)
mistake(
    "partly_labelled_log_likelihood",
    "An unlabelled sample contributes only its most probable class. Sum over the classes inside "
    "the logarithm.",
    change={"np.logaddexp.reduce": "np.max"},
)
mistake(
    "partly_labelled_log_likelihood",
    "Your density has 2π where it needs (2π)^d, so it is right only for one feature.",
    change={"slogdet(2 * np.pi * covs)[1]": "slogdet(covs)[1] + np.log(2 * np.pi)"},
)
mistake(
    "partly_labelled_log_likelihood",
    "A distant sample makes your result infinite, because its densities underflow to 0. Use their "
    "logarithms throughout.",
    change={"known = ": "joint[joint < -745] = -np.inf; known = "},
)

mistake(
    "partly_labelled_em",
    "The labels have no effect on your fit. A labelled sample has responsibility 1 for its own "
    "class.",
    change={"r[y != -1] = _one_hot(y)[y != -1]": "pass"},
)
mistake(
    "partly_labelled_em",
    "Your covariances are taken about the old means. Update the means first.",
    change={
        "means = r.T": "old, means = means, r.T",
        "X[:, None] - means": "X[:, None] - old",
    },
)
mistake(
    "partly_labelled_em",
    "Your responsibilities compare the densities alone. Each is weighted by its prior.",
    change={"_log_joint(X, priors,": "_log_joint(X, np.ones(len(priors)),"},
)
mistake(
    "partly_labelled_em",
    "Each unlabelled sample is assigned entirely to its most probable class. EM divides its "
    "responsibility among the classes.",
    change={"means, covs))": "means, covs) * 1e9)"},
)
mistake(
    "partly_labelled_em",
    "Your covariances are divided by N. Each is divided by its own class's n_c.",
    change={"counts[:, None, None]": "len(X)"},
)

# Real digits

mistake(
    "transduce_digits",
    "An image with no path to a label gets class 0, the first of its tied zeros. It keeps -1.",
    change={"> 0": ">= 0"},
)
mistake(
    "transduce_digits",
    "A given label is replaced when another class has a higher score. Given labels are kept.",
    change={"np.where(y == -1, guesses, y)": "guesses"},
)
mistake(
    "transduce_digits",
    "Your graph joins only images that are each other's neighbours. One direction is enough.",
    change={"near | near.T": "near & near.T"},
)
