"""Known mistakes of chapter 5."""

import math

import numpy as np

from grader import mistake
from reference import ch05_evaluation as reference

mistake(
    "error_accuracy_mse",
    "Your third value is the mean absolute difference. The MSE squares each difference.",
    change={"(predictions - y) ** 2": "abs(predictions - y)"},
)
mistake(
    "error_accuracy_mse",
    "Your third value is the sum of the squared differences. The MSE is their mean.",
    change={"np.mean((predictions - y)": "np.sum((predictions - y)"},
)
mistake(
    "error_accuracy_mse",
    "Your third value is the root of the MSE. Return the MSE itself.",
    change={"** 2))": "** 2) ** 0.5)"},
)
mistake(
    "error_accuracy_mse",
    "Error and accuracy are swapped. The fraction of wrong predictions comes first.",
    change={"error, 1 - error": "1 - error, error"},
)
mistake(
    "error_accuracy_mse",
    "Your error grows with the distance between prediction and target. As a class, a prediction "
    "is either correct or wrong.",
    change={"predictions != y": "abs(predictions - y)"},
)

mistake(
    "confusion_counts",
    "Your rows are the predicted classes. A row represents a true class.",
    change={"(y, predictions)": "(predictions, y)"},
)
mistake(
    "confusion_counts",
    "No entry exceeds 1. If you add through index arrays, numpy counts a repeated pair only once.",
    change={"np.add.at(counts, (y, predictions), 1)": "counts[y, predictions] += 1"},
)
mistake(
    "confusion_counts",
    "Classes that never occur are missing. The size of the matrix comes from n_classes.",
    change={"return counts": "return counts[np.ix_(*2 * [np.union1d(y, predictions)])]"},
)

mistake(
    "precision_recall_fbeta",
    "FN and FP are swapped. Precision divides by the predicted positives, and recall by the "
    "actual positives. Check the order of the counts too.",
    change={"tp, fn, fp, _": "tp, fp, fn, _"},
)
mistake(
    "precision_recall_fbeta",
    "Your F score uses β where the formula has β².",
    change={"(1 + beta**2)": "(1 + beta)", "beta**2 * precision +": "beta * precision +"},
)
mistake(
    "precision_recall_fbeta",
    "In your F score, a large β favours precision. Which of P and R does β² multiply in the "
    "denominator?",
    change={"beta**2 * precision + recall": "precision + beta**2 * recall"},
)
mistake(
    "precision_recall_fbeta",
    "Your F score is F1, regardless of β.",
    change={"tp, fn, fp, _ = counts": "(tp, fn, fp, _), beta = counts, 1"},
)
mistake(
    "precision_recall_fbeta",
    "A ratio whose denominator is 0 gives NaN. It should be 0.",
    change={"whole else 0.0": "whole else np.nan"},
)

mistake(
    "macro_micro_scores",
    "Your macro F1 is the mean of the tests' own F1 scores. Here it is formed from macro P and "
    "macro R.",
    change={"_share(2 * macro_p * macro_r, macro_p + macro_r)": "scores[:, 2].mean()"},
)
mistake(
    "macro_micro_scores",
    "Your micro F1 is the mean of the tests' own F1 scores. Sum the counts before you take any "
    "ratio.",
    change={"precision_recall_fbeta(counts.sum(axis=0))": "scores.mean(axis=0)"},
)
mistake(
    "macro_micro_scores",
    "Macro precision and macro recall are swapped. A row reads TP, FN, FP, TN.",
    change={"return macro_p, macro_r": "return macro_r, macro_p"},
)
mistake(
    "macro_micro_scores",
    "Your macro means give larger tests more weight. Every test has equal weight.",
    change={"scores.mean(axis=0)": "np.average(scores, 0, counts.sum(axis=1))"},
)
mistake(
    "macro_micro_scores",
    "Your last value is the accuracy of the summed counts. TN is not used in an F1 score.",
    change={"macro_f1, micro_f1": "macro_f1, counts[:, [0, 3]].sum() / counts.sum()"},
)

mistake(
    "cost_sensitive_error",
    "The two costs are swapped. cost_fn applies when the true class is 1.",
    change={"cost_fn, cost_fp)": "cost_fp, cost_fn)"},
)
mistake(
    "cost_sensitive_error",
    "This is the total cost. Return the cost per sample.",
    change={"np.mean": "np.sum"},
)
mistake(
    "cost_sensitive_error",
    "You average over the errors only. Correct predictions cost 0, but they are included in N.",
    change={"prices * (predictions != y)": "prices[predictions != y]"},
)
mistake(
    "cost_sensitive_error",
    "This is the unweighted error rate: the costs have no effect on it.",
    change={"prices * (": "("},
)

mistake(
    "bootstrap_miss_chance",
    "This is the probability that the row is drawn at least once. Return its complement.",
    change={"return (": "return 1 - ("},
)
mistake(
    "bootstrap_miss_chance",
    "1/e is only the limit for large n. Compute the probability for this n.",
    change={"(1 - 1 / n) ** n": "math.exp(-1)"},
)
mistake(
    "bootstrap_miss_chance",
    "This is the probability that one draw misses the row. All n draws have to miss it.",
    change={" ** n": ""},
)
mistake(
    "bootstrap_miss_chance",
    "This is the probability that every draw selects the row. What is the probability that one "
    "draw misses it?",
    change={"1 - 1 / n": "1 / n"},
)
mistake(
    "bootstrap_miss_chance",
    "This is the probability that n - 1 draws miss the row. There are n of them.",
    change={"** n": "** (n - 1)"},
)

mistake(
    "bootstrap_split",
    "Your training set contains every sample once. The bootstrap draws with replacement.",
    change={"integers(n, size=n)": "permutation(n)"},
)
mistake(
    "bootstrap_split",
    "The duplicates have been removed from train. It keeps all n draws.",
    change={"return train,": "return np.unique(train),"},
)
mistake(
    "bootstrap_split",
    "The last sample is never drawn. In numpy, the upper limit of a draw is already excluded.",
    change={"integers(n,": "integers(max(n - 1, 1),"},
)

mistake(
    "stratified_holdout",
    "The number of test samples of a class is rounded down. Round to the nearest integer.",
    change={"round(": "int("},
)
mistake(
    "stratified_holdout",
    "The first samples of each class are always the ones held out. Choose them at random.",
    change={"rng.permutation(np.flatnonzero(y == label))": "np.flatnonzero(y == label)"},
)
mistake(
    "stratified_holdout",
    "Your test set is drawn from all the samples together. Each class must contribute the same "
    "fraction.",
    change={"np.unique(y)": "[0]", "np.flatnonzero(y == label)": "len(y)"},
)
mistake(
    "stratified_holdout",
    "Your training set has the size that the test set should have. fraction is the proportion "
    "held out.",
    change={"return np": "held = ~held\n    return np"},
)

mistake(
    "k_fold_assignment",
    "The samples are assigned to folds in their given order, so the seed has no effect.",
    change={"np.random.default_rng(seed).permutation(n)": "np.arange(n)"},
)
mistake(
    "k_fold_assignment",
    "Each sample draws its fold on its own, so the sizes are random. Fix the sizes first.",
    change={"permutation(n) % k": "integers(k, size=n)"},
)
mistake(
    "k_fold_assignment",
    "All the samples in the remainder go to one fold. Distribute them over several.",
    change={"return np": "return np.minimum(np", " % k": " // (n // k), k - 1)"},
)

mistake(
    "cross_validation_errors",
    "Your learner has seen the fold that it is tested on. Train it on the other folds only.",
    change={"X[~test], y[~test]": "X, y"},
)
mistake(
    "cross_validation_errors",
    "These are accuracies. Count the samples that are misclassified.",
    change={"predictions != y": "predictions == y"},
)
mistake(
    "cross_validation_errors",
    "Your mean is taken over the samples, so large folds count more. Take it over the folds.",
    change={"np.mean(errors)": "np.average(errors, weights=np.bincount(folds))"},
)
mistake(
    "cross_validation_errors",
    "You train on one fold and test on the others. Swap the two sets.",
    change={"folds == fold": "folds != fold"},
)

ONE_BY_ONE = {
    "_, level = np.unique(-scores, return_inverse=True)": (
        "level = np.argsort(-scores, kind='stable').argsort()"
    )
}
SPLITS_TIES = "You make a point for every sample. Samples with the same score share one point."
LOWEST_FIRST = "You predict positive for the lowest scores first. A high score indicates class 1."

mistake("precision_recall_points", SPLITS_TIES, change=ONE_BY_ONE)
mistake("precision_recall_points", LOWEST_FIRST, change={"unique(-scores": "unique(scores"})
mistake(
    "precision_recall_points",
    "Recall comes first in your answer. Return precision first.",
    change={"tp / (tp + fp), tp / y.sum()": "tp / y.sum(), tp / (tp + fp)"},
)
mistake(
    "precision_recall_points",
    "Your curve starts with an extra point at recall 0. Keep only the points of the thresholds.",
    change={"tp / (tp + fp), tp / y.sum()": "np.r_[1, tp / (tp + fp)], np.r_[0, tp / y.sum()]"},
)

mistake(
    "break_even_point",
    "Tied samples get the remaining positive predictions in their given order. They should share "
    "them equally.",
    change={"(n - len(above)) * tied.mean()": "tied[: n - len(above)].sum()"},
)
mistake(
    "break_even_point",
    "A tied group at the cutoff is predicted positive as a whole. Exactly n samples must be "
    "predicted positive.",
    change={"(n - len(above)) * tied.mean()": "tied.sum()"},
)
mistake("break_even_point", LOWEST_FIRST, change={"n = y.sum()": "n, scores = y.sum(), -scores"})
mistake(
    "break_even_point",
    "You divide TP by the number of all samples. How many are predicted positive?",
    change={"found / n": "found / len(y)"},
)

mistake("roc_points", SPLITS_TIES, change=ONE_BY_ONE)
mistake("roc_points", LOWEST_FIRST, change={"unique(-scores": "unique(scores"})
mistake(
    "roc_points",
    "Your curve lacks its first point, where nothing is predicted positive.",
    change={"np.r_[0, fpr], np.r_[0, tpr]": "fpr, tpr"},
)
mistake(
    "roc_points",
    "Your curve is mirrored in the diagonal. The false positive rate comes first, and it is the "
    "one that counts class 0.",
    change={"fpr, tpr = ": "tpr, fpr = "},
)
mistake(
    "roc_points",
    "Both rates are divided by the number of all samples. Each has the size of its own class as "
    "its denominator.",
    change={"np.sum(y == 0)": "len(y)", "np.sum(y == 1)": "len(y)"},
)
mistake(
    "roc_points",
    "Your false positive rate is a fraction of all the samples. Divide by the negatives only.",
    change={"np.sum(y == 0)": "len(y)"},
)

mistake(
    "roc_auc",
    "A tied pair counts as 0 in your area. It should count as ½.",
    change={" + tied / 2": ""},
)
mistake(
    "roc_auc",
    "A tied pair counts as 1 in your area. It should count as ½.",
    change={"tied / 2": "tied"},
)
mistake(
    "roc_auc",
    "This is the area above the curve. Count the pairs in which the positive scores higher.",
    change={"return float": "return 1 - float"},
)


@mistake(
    "roc_auc", "Your area is never below 0.5. Do not reverse a ranking that is worse than random."
)
def flips_poor_rankings(y, scores):
    return max(reference.roc_auc(y, scores), reference.roc_auc(y, -scores))


@mistake("roc_auc", "The order of the samples breaks your ties. Every tied pair counts as ½.")
def ranks_without_ties(y, scores):
    return reference.roc_auc(y, np.argsort(scores, kind="stable").argsort())


@mistake("roc_auc", "The order of the samples breaks your ties. Every tied pair counts as ½.")
def ranks_from_the_top(y, scores):
    return reference.roc_auc(y, -np.argsort(-scores, kind="stable").argsort())


mistake(
    "cost_curve",
    "Your x is the prior itself. The probability cost also takes the two costs into account.",
    change={"lines = ": "x = priors\n    lines = "},
)
mistake(
    "cost_curve",
    "The two costs are swapped. The prior of the positives multiplies the cost of a false "
    "negative.",
    change={"x = priors": "cost_fn, cost_fp = cost_fp, cost_fn\n    x = priors"},
)
mistake(
    "cost_curve",
    "Your cost uses the true positives. It should use the false negatives.",
    change={"1 - tpr": "tpr"},
)
mistake(
    "cost_curve",
    "Your curve follows the classifier of maximum cost. It should follow the minimum.",
    change={"lines.min": "lines.max"},
)
mistake(
    "cost_curve",
    "Your x is correct, but your costs are evaluated at the prior p. Evaluate them at x.",
    change={"tpr, x)": "tpr, priors)", "1 - x)": "1 - priors)"},
)

FIRST_REJECTED = (
    "Your c is the first count that is rejected, so your tail is P(E ≥ c). c should be the last "
    "count that is accepted."
)

mistake(
    "binomial_error_test",
    FIRST_REJECTED,
    change={"return pmf, c,": "return pmf, c + 1,"},
)
mistake(
    "binomial_error_test",
    FIRST_REJECTED,
    change={"[::-1] - pmf": "[::-1]", "np.argmax(tails < alpha)": "min(np.sum(tails >= alpha), n)"},
)
mistake(
    "binomial_error_test",
    "Your tail is compared with α/2. This test is one-sided, so the upper tail gets all of α.",
    change={"tails < alpha": "tails < alpha / 2"},
)
mistake(
    "binomial_error_test",
    "Your pmf counts the correct predictions. ε0 is the probability of an error.",
    change={"    i = np": "    epsilon0 = 1 - epsilon0\n    i = np"},
)


@mistake(
    "binomial_error_test",
    "Your tail always starts just above ε0·n, as in the notes. Move its start until the tail is "
    "below α.",
)
def tail_from_the_mean(n, epsilon0, alpha):
    pmf, c = reference.binomial_error_test(n, epsilon0, alpha)[0], math.floor(epsilon0 * n)
    return pmf, c, pmf[c + 1 :].sum()


DIVISOR_K = "Your standard deviation divides by k. The t statistic needs the divisor k - 1."
NO_ROOT = "Your t lacks the factor √k: a mean of k folds varies less than one fold does."

mistake("error_rate_t_test", DIVISOR_K, change={"ddof=1": ""})
mistake("error_rate_t_test", NO_ROOT, change={"np.sqrt(len(errors)) * ": ""})
mistake(
    "error_rate_t_test",
    "Your t is correct, but the hypothesis is never rejected. The slide compares |μ - ε0| with "
    "the critical value, where it should compare |t|.",
    change={"abs(t)": "abs(errors.mean() - epsilon0)"},
)
mistake(
    "error_rate_t_test",
    "You reject only for a large positive t. The test is two-sided.",
    change={"abs(t)": "t"},
)
mistake(
    "error_rate_t_test",
    "Your t has lost its sign. It is negative when the mean lies below ε0.",
    change={"return t,": "return abs(t),"},
)

mistake("paired_t_test", DIVISOR_K, change={"ddof=1": ""})
mistake("paired_t_test", NO_ROOT, change={"np.sqrt(len(gaps)) * ": ""})
mistake(
    "paired_t_test",
    "Your σ comes from the two learners' own standard deviations, as if they had been tested on "
    "different folds. Use the standard deviation of the differences.",
    change={"gaps.std(ddof=1)": "np.sqrt(a.var(ddof=1) + b.var(ddof=1))"},
)
mistake(
    "paired_t_test",
    "You return the learner with the higher numbers. They are error rates, so lower is better.",
    change={"a.mean() < b.mean()": "a.mean() > b.mean()"},
)
mistake(
    "paired_t_test",
    "Your t is NaN when the learners agree on every fold. It should be 0 there.",
    change={"else 0.0": "else np.nan"},
)

SQUARED_FIRST = {
    "(predictions.mean(axis=0) - truth) ** 2": "np.mean((predictions - truth) ** 2, axis=0)"
}
SAMPLE_VARIANCE = {"var(axis=0)": "var(axis=0, ddof=1)"}
# A student may measure the error directly, and then it is right, or add up the three parts.
MEASURED = {
    "bias_squared + variance + noise": "((predictions[:, None] - labels) ** 2).mean((0, 1))"
}

for error in ({}, MEASURED):
    mistake(
        "bias_variance_decomposition",
        "Your variance divides by T - 1. The parts add up to the error only with the divisor T.",
        change=SAMPLE_VARIANCE | error,
    )
    mistake(
        "bias_variance_decomposition",
        "Your first part squares each model's error, so it includes the variance too. Average the "
        "models before you square.",
        change=SQUARED_FIRST | error,
    )
mistake(
    "bias_variance_decomposition",
    "Your error omits the noise. It is measured against the labels, not the true values.",
    change={" + noise": ""},
)
mistake(
    "bias_variance_decomposition",
    "Your first part is the bias itself. Return its square.",
    change={"return bias_squared,": "return predictions.mean(axis=0) - truth,"},
)

mistake(
    "nested_cross_validation",
    "Your setting is the one that does best on fold i itself. That fold must not affect the "
    "choice.",
    change={"sum(wrong(rest & ~part, part, s) for part in inner)": "wrong(rest, ~rest, s)"},
)
mistake(
    "nested_cross_validation",
    "While you compare the settings, fold i is among the training data. Hold it out first.",
    change={"rest & ~part": "~part"},
)
mistake(
    "nested_cross_validation",
    "You compare the settings on the samples they were trained on, which rewards overfitting.",
    change={"rest & ~part": "rest"},
)
mistake(
    "nested_cross_validation",
    "You return each setting's index in the list. Return the setting itself.",
    change={"chosen.append(best)": "chosen.append(np.argmin(totals))"},
)
mistake(
    "nested_cross_validation",
    "A tie goes to the last of the tied settings. It should go to the first.",
    change={"settings[np.argmin(totals)]": "settings[-1 - np.argmin(totals[::-1])]"},
)
mistake(
    "nested_cross_validation",
    "You compare the settings by the mean of the folds' error rates. Count the misclassified "
    "samples instead, so that a small fold does not weigh as much as a large one.",
    change={"part, s) for": "part, s) / part.sum() for"},
)
