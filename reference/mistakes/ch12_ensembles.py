"""Known mistakes of chapter 12. The choice questions have none: a hint would give the key away."""

import numpy as np

from grader import mistake
from reference import ch12_ensembles as reference

mistake(
    "fit_regimes",
    "Underfitting and overfitting are swapped. Which kind of model is too simple for the data?",
    change={"c < best": "c > best"},
)
mistake(
    "fit_regimes",
    "Among equal errors you take the first in the list. Take the one of lowest complexity.",
    change={"validation_errors.min()].min()": "validation_errors.min()][0]"},
)
mistake(
    "fit_regimes",
    "You classify a model by its index in the list. The models can be in any order.",
    change={"best = ": "complexities = np.arange(len(complexities))\n    best = "},
)
mistake(
    "fit_regimes",
    "Your best model is the one with the highest validation error. Lower is better.",
    change={"validation_errors.min()": "validation_errors.max()"},
)

mistake(
    "ensemble_vote",
    "Every member has the same weight in your vote. Sum their weights instead of counting them.",
    change={"weights @": "np.ones(len(weights)) @"},
)
mistake(
    "ensemble_vote",
    "The member with the largest weight decides alone. Several members with smaller weights can "
    "outvote it.",
    change={"np.argmax(support, axis=0)": "predictions[weights.argmax()]"},
)
mistake(
    "ensemble_vote",
    "You average the class numbers and round. Classes are categories: sum the support of each one.",
    change={"np.argmax(support, axis=0)": "np.round(weights @ predictions / weights.sum())"},
)

mistake(
    "majority_vote_error",
    "You count a tied vote as always correct. The coin gives the wrong class half the time.",
    change={" + chances[drawn].sum() / 2": ""},
)
mistake(
    "majority_vote_error",
    "You count a tied vote as always wrong. The coin gives the correct class half the time.",
    change={".sum() / 2": ".sum()"},
)
mistake(
    "majority_vote_error",
    "This is the probability that the vote is correct. Return the probability that it is wrong.",
    change={"return float": "return 1 - float"},
)
mistake(
    "majority_vote_error",
    "You count each number of wrong members once. In how many ways can i of T be wrong?",
    change={"ways * ": ""},
)

mistake(
    "bagged_regression",
    "A sample that is listed twice in a bag is passed to the learner only once. Keep the "
    "duplicates.",
    change={"in bags]": "in map(np.unique, bags)]"},
)
mistake(
    "bagged_regression",
    "Your second value is the standard deviation. Return the variance.",
    change={"outputs.var": "outputs.std"},
)
mistake(
    "bagged_regression",
    "Every member is trained on all the samples, so they never disagree. Give each its own bag.",
    change={"X[bag], y[bag]": "X, y"},
)
mistake(
    "bagged_regression",
    "You average over the queries. Average over the members, for each query.",
    change={"mean(axis=0)": "mean(axis=1)", "var(axis=0)": "var(axis=1)"},
)

mistake(
    "out_of_bag_error",
    "Members vote on samples that they were trained on. Only the others may.",
    change={"ballots & unseen[:, :, None]": "ballots"},
)
mistake(
    "out_of_bag_error",
    "You divide by the number of all samples. Those that are in every bag do not count.",
    change={"np.mean((winners != y)[scored])": "np.mean((winners != y) & scored)"},
)
mistake(
    "out_of_bag_error",
    "This is the error of the individual members on their out-of-bag samples. Take their vote "
    "first.",
    change={"(winners != y)[scored]": "(predictions != y)[unseen]"},
)
mistake(
    "out_of_bag_error",
    "In a tied vote you choose the highest class. Choose the lowest.",
    change={"votes.argmax(axis=1)": "-1 - votes[:, ::-1].argmax(axis=1)"},
)


@mistake(
    "out_of_bag_error",
    "In a tied vote you choose the class that was predicted first. Choose the lowest.",
)
def first_named_wins(predictions, bags, y):
    ballots = [
        [p[i] for p, bag in zip(predictions, bags, strict=True) if i not in bag]
        for i in range(len(y))
    ]
    wrong = [max(votes, key=votes.count) != y[i] for i, votes in enumerate(ballots) if votes]
    return float(np.mean(wrong)), len(wrong)


COUNTS_MISTAKES = "Your e is the unweighted error rate. Sum the misclassified samples' weights."
NO_HALF = "Your alpha lacks the factor ½, so it is twice as large as it should be."
BACKWARDS = "Misclassified samples lose weight and the rest gain. Check the exponent's sign."

mistake(
    "adaboost_round",
    COUNTS_MISTAKES,
    change={"weights[predictions != y].sum()": "np.mean(predictions != y)"},
)
mistake("adaboost_round", NO_HALF, change={"0.5 * ": ""})
mistake(
    "adaboost_round",
    "Your weights are right, but alpha lacks the factor ½ that this course uses.",
    change={"float(alpha)": "2 * alpha"},
)
mistake(
    "adaboost_round",
    "Your weights change in the wrong direction. After a good learner, the weights of the "
    "misclassified samples must increase.",
    change={"-alpha": "alpha"},
)
mistake(
    "adaboost_round",
    "Your new weights do not sum to 1. Normalise them after the update.",
    change={" / scaled.sum()": ""},
)
mistake(
    "adaboost_round",
    "The old weights have no effect on your update. Multiply them by the exponential.",
    change={"weights * np.exp": "np.exp"},
)
mistake(
    "adaboost_round",
    "Only the misclassified samples are rescaled before you normalise. The weights of the correct "
    "ones must decrease too.",
    change={"-alpha * y * predictions": "alpha * (y != predictions)"},
)

AT_A_SAMPLE = "Your threshold is a sample's own value. Put it midway to the next distinct value."
AT_THE_LOWER_VALUE = {"(values[:-1] + values[1:]) / 2": "values[:-1]"}

mistake("weighted_stump", AT_A_SAMPLE, change=AT_THE_LOWER_VALUE)
mistake(
    "weighted_stump",
    "You count the misclassified samples and ignore the weights. A stump's error is their total "
    "weight.",
    change={"cuts, left = ": "weights = np.full(len(y), 1 / len(y))\n    cuts, left = "},
)
mistake(
    "weighted_stump",
    "Your sign is always +1. Each split gives two stumps: try both.",
    change={"[misses @ weights, ~misses @ weights]": "[misses @ weights]"},
)
mistake(
    "weighted_stump",
    "Your sign is the prediction below the threshold. It should be the one where x[j] > t.",
    change={"-1 if flipped else 1": "1 if flipped else -1"},
)

mistake(
    "adaboost_staged_scores",
    "Each row contains only its own round's stump. A score is the sum over all the rounds so far.",
    change={"np.cumsum(alphas[:, None] * outputs, axis=0)": "alphas[:, None] * outputs"},
)
mistake(
    "adaboost_staged_scores",
    "All your stumps have the same weight. Each has its own coefficient in alphas.",
    change={"alphas[:, None] * ": ""},
)
mistake(
    "adaboost_staged_scores",
    "You predict sign for a sample exactly on a threshold. The prediction there is -sign.",
    change={"> t": ">= t"},
)
mistake(
    "adaboost_staged_scores",
    "These are the predicted classes. Return the scores, before their sign is taken.",
    change={"return np": "return np.sign(np", "axis=0)": "axis=0))"},
)
mistake(
    "adaboost_staged_scores",
    "All your rows show the final scores. If you add in place, store a copy of them each round.",
    change={"axis=0)": "axis=0)[[-1] * len(stumps)]"},
)

mistake(
    "adaboost_train",
    "Every round repeats the first stump. The next round must use the updated weights.",
    change={"alpha, weights = ": "alpha, _ = "},
)
mistake(
    "adaboost_train",
    COUNTS_MISTAKES,
    change={"weights[predictions != y].sum()": "np.mean(predictions != y)"},
)
mistake("adaboost_train", NO_HALF, change={"0.5 * ": ""})
mistake("adaboost_train", BACKWARDS, change={"-alpha": "alpha"})
mistake("adaboost_train", AT_A_SAMPLE, change=AT_THE_LOWER_VALUE)
mistake(
    "adaboost_train",
    "Your coefficients are wrong after the first round, because the weights no longer sum to 1.",
    change={" / scaled.sum()": ""},
)
mistake(
    "adaboost_train",
    "Your signs are the predictions below the threshold. They should be those where x[j] > t.",
    change={"stumps.append((j, t, sign))": "stumps.append((j, t, -sign))"},
)
mistake(
    "adaboost_train",
    "You stop once the ensemble classifies every sample correctly. Continue for all the rounds.",
    change={
        "alphas.append(alpha)": (
            "alphas.append(alpha)\n"
            "        scores = adaboost_staged_scores(X, stumps, np.array(alphas))[-1]\n"
            "        if (y * scores > 0).all(): break"
        )
    },
)

mistake("best_regression_cut", AT_A_SAMPLE, change=AT_THE_LOWER_VALUE)
mistake(
    "best_regression_cut",
    "Your error is the mean of the squares. Return their sum.",
    change={"- gains[best])": "- gains[best]) / len(X)"},
)
mistake(
    "best_regression_cut",
    "Your third value is the reduction in error. Return the squared error that remains after the "
    "split.",
    change={"np.sum(centred**2) - ": ""},
)


@mistake(
    "best_regression_cut",
    "You add the two sides' variances, so a small side has as much weight as a large one. Sum the "
    "squared errors of all the samples.",
)
def adds_variances(X, y):
    cuts = [(j, t) for j, x in enumerate(X.T) for t in _middles(x)]
    rated = [(j, t, y[X[:, j] <= t].var() + y[X[:, j] > t].var()) for j, t in cuts]
    return min(rated, key=lambda cut: cut[2], default=None)


def _middles(column):
    values = np.unique(column)
    return ((values[:-1] + values[1:]) / 2).tolist()


mistake("grow_regression_tree", AT_A_SAMPLE, change=AT_THE_LOWER_VALUE)
mistake(
    "grow_regression_tree",
    "Your tree grows one level too deep. The root has depth 0, and a node at max_depth is a leaf.",
    change={"max_depth == 0": "max_depth < 0"},
)
mistake(
    "grow_regression_tree",
    "min_leaf has no effect on your tree. Skip every split that leaves a side too small.",
    change={"y[:, None], min_leaf)": "y[:, None])"},
)
mistake(
    "grow_regression_tree",
    "You apply min_leaf only at the root. It applies to every node.",
    change={"max_depth - 1, min_leaf)": "max_depth - 1)"},
)
mistake(
    "grow_regression_tree",
    "Your leaves contain the median. A different value minimises the squared error.",
    change={"y.mean()": "np.median(y)"},
)
mistake(
    "grow_regression_tree",
    "You split a node whose y are all equal. It is a leaf.",
    change={" or np.ptp(y) == 0": ""},
)


@mistake(
    "pseudo_residuals", "This is the derivative itself. Boosting uses the negative derivative."
)
def uphill(y, scores, loss):
    return -reference.pseudo_residuals(y, scores, loss)


mistake(
    "pseudo_residuals",
    "Under the squared loss your result is doubled. The loss has a factor ½.",
    change={"return y - scores": "return 2 * (y - scores)"},
)
mistake(
    "pseudo_residuals",
    "Under the logistic loss, your residuals are larger for better classified samples. Check the "
    "sign in the exponent.",
    change={"logaddexp(0, y": "logaddexp(0, -y"},
)
mistake(
    "pseudo_residuals",
    "Under the exponential loss your result is always positive. What does the chain rule add?",
    change={"y * np.exp(-y": "np.exp(-y"},
)

mistake(
    "gradient_boosted_fits",
    "Your fit starts at 0. It should start at the mean of y.",
    change={"y.mean()": "0.0"},
)
mistake(
    "gradient_boosted_fits",
    "The rate has no effect on your fit. Each stump is scaled by it before it is added.",
    change={"rate * ": ""},
)
mistake(
    "gradient_boosted_fits",
    "Every round adds the same stump. Recompute the residuals from the latest fit.",
    change={"y - fits[-1]": "y - fits[0]"},
)
mistake(
    "gradient_boosted_fits",
    "Your split is chosen to fit y, so it never changes. Choose it to fit the residuals.",
    change={"(X, residuals)": "(X, y)"},
)
mistake(
    "gradient_boosted_fits",
    "All your rows show the final fit. If you update F in place, store a copy of it each round.",
    change={"np.array(fits)": "np.array([fits[-1]] * len(fits))"},
)

mistake("random_forest", AT_A_SAMPLE, change=AT_THE_LOWER_VALUE)
mistake(
    "random_forest",
    "A sample that is listed twice in a bag counts only once in your tree. Keep the duplicates.",
    change={"enumerate(bags)": "enumerate(map(np.unique, bags))"},
)
mistake(
    "random_forest",
    "Your trees are grown on all the samples. Each should see only its own bag.",
    change={"X[bag], y[bag]": "X, y"},
)
mistake(
    "random_forest",
    "Every node of a tree uses the candidate features of its root. Each node has its own row of "
    "offers.",
    change={"offers[t], 0)": "offers[t, [0] * offers.shape[1]], 0)"},
)
mistake(
    "random_forest",
    "Your shares are numbers of votes. Each row should sum to 1.",
    change={"np.mean(labels": "np.sum(labels"},
)
mistake(
    "random_forest",
    "Your trees are right, but the queries take the wrong branches. Low values go left.",
    change={'<= tree["threshold"]': '> tree["threshold"]'},
)
mistake(
    "random_forest",
    "A query that lies exactly on a threshold goes right in your trees. It should go left.",
    change={'<= tree["threshold"]': '< tree["threshold"]'},
)
