"""Known mistakes in chapter 1: Foundations of learning."""

import numpy as np

from grader import mistake
from reference import ch01_foundations as reference

mistake(
    "hypothesis_space_size",
    "Your count is too small by 1. Which hypothesis specifies no value and has no wildcard?",
    change={"n_values) + 1": "n_values)"},
)
mistake(
    "hypothesis_space_size",
    "Your hypotheses have no wildcards. * is one more choice for every attribute.",
    change={"n + 1 for": "n for"},
)
mistake(
    "hypothesis_space_size",
    "You count the possible examples. A hypothesis may also have wildcards, or be the empty one.",
    change={"n + 1 for n in n_values) + 1": "n_values)"},
)
mistake(
    "hypothesis_space_size",
    "You give every attribute its own empty choice. All such hypotheses match nothing, so "
    "together they count once.",
    change={"n + 1 for n in n_values) + 1": "n + 2 for n in n_values)"},
)
mistake(
    "hypothesis_space_size",
    "You add the choices up. Every choice for one attribute combines with every choice for the "
    "others.",
    change={"math.prod": "sum"},
)

mistake(
    "average_losses",
    "Your 0-1 loss is 2 for a correct prediction, as in a misprint in the notes. A correct "
    "prediction has loss 0.",
    change={"np.mean(errors != 0)": "np.mean(np.where(errors != 0, 1, 2))"},
)
mistake(
    "average_losses",
    "Your first number is the accuracy. The 0-1 loss counts the wrong predictions.",
    change={"errors != 0": "errors == 0"},
)
mistake(
    "average_losses",
    "Your 0-1 loss is 0 for a prediction that is only very close. The definition requires exact "
    "equality.",
    change={"errors != 0": "~np.isclose(y, predicted)"},
)
mistake(
    "average_losses",
    "Your squared loss has a factor ½. Some books add one, but this definition has none.",
    change={"errors**2": "errors**2 / 2"},
)
mistake(
    "average_losses",
    "In your absolute loss, errors of opposite sign cancel. Take the absolute value of each "
    "before averaging.",
    change={"np.mean(np.abs(errors))": "np.abs(np.mean(errors))"},
)
mistake(
    "average_losses",
    "Your absolute loss keeps the sign of each error, so it can even be negative. Only the "
    "magnitude of an error counts.",
    change={"np.abs(errors)": "errors"},
)


@mistake("average_losses", "You sum the losses. Each should be a mean over the samples.")
def totals(y, predicted):
    return tuple(len(y) * loss for loss in reference.average_losses(y, predicted))


mistake(
    "average_log_loss",
    "Your logarithm has base 2. This course uses the natural one.",
    change={"np.log(": "np.log2("},
)
mistake(
    "average_log_loss",
    "Your loss is the mean log-likelihood, which is higher for a better model. A loss is its "
    "negative.",
    change={"-np.log": "np.log"},
)
mistake(
    "average_log_loss",
    "You sum the losses. The exercise asks for their mean over the samples.",
    change={".mean()": ".sum()"},
)
mistake(
    "average_log_loss",
    "You use the probability of the class that the model predicts. The loss depends on the "
    "probability of the true class.",
    change={"probabilities[np.arange(len(y)), y]": "probabilities.max(axis=1)"},
)
for floor in ("1e-12", "1e-15"):
    mistake(
        "average_log_loss",
        f"You keep probabilities above about {floor}, so a confident miss costs too little. The "
        "true class never has probability 0, so no guard is needed.",
        change={"np.log(of_truth)": f"np.log(np.maximum(of_truth, {floor}))"},
    )

mistake(
    "generalisation_gap_bound",
    "Your answer is ε². The square root is missing.",
    change={"math.sqrt": "float"},
)
mistake(
    "generalisation_gap_bound",
    "You divide by N under the root. The bound divides by 2N.",
    change={"2 * n_samples": "n_samples"},
)
mistake(
    "generalisation_gap_bound",
    "Your bound grows with N, as it does when / 2 * N is written without brackets. More samples "
    "should narrow the gap.",
    change={"(2 * n_samples)": "2 * n_samples"},
)
for base in (2, 10):
    mistake(
        "generalisation_gap_bound",
        f"Your logarithms have base {base}. The bound uses natural ones.",
        change={"log(n_hypotheses) - math.log(": f"log{base}(n_hypotheses) - math.log{base}("},
    )
mistake(
    "generalisation_gap_bound",
    "You cap the bound at 1. Return it as it is, even where it exceeds 1.",
    change={"return math": "return min(1.0, math", "n_samples))": "n_samples)))"},
)

mistake(
    "empirical_and_structural_risk",
    "Your penalty includes the bias. Only the weights are penalised here.",
    change={"(w @ w)": "(w @ w + b**2)"},
)
mistake(
    "empirical_and_structural_risk",
    "Your penalty uses the norm of w. It should use the squared norm.",
    change={"(w @ w)": "np.linalg.norm(w)"},
)
mistake(
    "empirical_and_structural_risk",
    "Your penalty has a factor ½, which this definition does not have.",
    change={"(w @ w)": "(w @ w) / 2"},
)
mistake(
    "empirical_and_structural_risk",
    "Your empirical risk is a sum. It should be a mean over the samples.",
    change={"np.mean": "np.sum"},
)
mistake(
    "empirical_and_structural_risk",
    "The bias has the wrong sign in your residuals. All of f(x) is subtracted from y: check your "
    "brackets.",
    change={"(X @ w + b)": "X @ w + b"},
)

mistake(
    "bayes_rule_and_error",
    "Your decisions contain the largest posteriors, as the max in section 5.2.2 suggests. A "
    "decision is the class at which that largest value occurs.",
    change={"joint.argmax(axis=1)": "joint.max(axis=1) / np.maximum(joint.sum(axis=1), 1e-300)"},
)
mistake(
    "bayes_rule_and_error",
    "Your second number is the probability of a correct decision. The error is its complement.",
    change={"1 - right": "right"},
)
mistake(
    "bayes_rule_and_error",
    "You choose an input for each class. A classifier chooses a class for each input: check your "
    "axes.",
    change={"argmax(axis=1)": "argmax(axis=0)", "joint.max(axis=1)": "joint.max(axis=0)"},
)
mistake(
    "bayes_rule_and_error",
    "Your error adds up the smallest entry of each row, which is right only for two classes. "
    "Every class that is not chosen is an error.",
    change={"1 - right": "joint.min(axis=1).sum()"},
)
mistake(
    "bayes_rule_and_error",
    "You subtract each row's largest entry from 1, as if the row contained posteriors. It "
    "contains joint probabilities: only the whole table sums to 1.",
    change={"1 - right": "len(joint) - right"},
)
mistake(
    "bayes_rule_and_error",
    "Your error treats the inputs as equally likely. The table says how likely each one is.",
    change={"1 - right": "np.mean(1 - joint.max(axis=1) / np.maximum(joint.sum(axis=1), 1e-300))"},
)

mistake(
    "best_regressor",
    "You weight the values by joint probabilities, which do not sum to 1 at one input. A "
    "conditional mean needs P(j | i).",
    change={" / joint.sum(axis=1, keepdims=True)": ""},
)
mistake(
    "best_regressor",
    "You predict the most probable value, which is best under the 0-1 loss. The squared loss asks "
    "for the mean (section 5.2.2).",
    change={"conditional @ values": "values[joint.argmax(axis=1)]"},
)
mistake(
    "best_regressor",
    "Your risk sums the variances at the inputs without weights. Weight each by the probability "
    "of its input.",
    change={"joint * losses": "conditional * losses"},
)
mistake(
    "best_regressor",
    "Your risk treats the inputs as equally likely. The table says how likely each one is.",
    change={"joint * losses": "conditional * losses / len(joint)"},
)

CONSISTENT = "[matches(h, x) for x in examples] == wanted"
mistake(
    "version_space",
    "You keep hypotheses that also match a negative example. Remove them.",
    change={CONSISTENT: "all(matches(h, x) for x, w in zip(examples, wanted) if w)"},
)
mistake(
    "version_space",
    "You keep hypotheses that do not match a positive example. Excluding the negative ones is not "
    "enough.",
    change={CONSISTENT: "not any(matches(h, x) for x, w in zip(examples, wanted) if not w)"},
)
mistake(
    "version_space",
    "You keep a hypothesis that matches some positive example, as a slide does for the orange. It "
    "must match every one.",
    change={CONSISTENT: "{w for x, w in zip(examples, wanted) if matches(h, x)} == {True}"},
)
mistake(
    "version_space",
    "None of your hypotheses has a wildcard. * is a choice for every attribute.",
    change={'[*options, "*"]': "options"},
)
mistake(
    "version_space",
    "You try only values that occur in the examples. With no positive example, a value that was "
    "never seen can be consistent too.",
    change={"for options in values": "for options in map(set, zip(*examples))"},
)
mistake(
    "version_space",
    "Your hypotheses match an example as soon as one attribute matches. In a conjunction, every "
    "attribute must.",
    change={"all(entry": "any(entry"},
)


@mistake(
    "version_space",
    "You return only the most specific hypotheses that are consistent. The version space contains "
    "all consistent hypotheses, however many wildcards they have.",
)
def most_specific(values, examples, labels, target):
    space = reference.version_space(values, examples, labels, target)
    fewest = min((h.count("*") for h in space), default=0)
    return {h for h in space if h.count("*") == fewest}


mistake(
    "no_free_lunch_errors",
    "Your errors include the training inputs. The theorem is about the inputs that the learner "
    "has not seen.",
    change={"np.where(np.isin(inputs, seen), 0, p)": "p"},
)
mistake(
    "no_free_lunch_errors",
    "Your targets are in another order: input 0 takes the highest bit of t, as it does in "
    "itertools.product or a binary string. It should take the lowest.",
    change={">> inputs": ">> inputs[::-1]"},
)
mistake(
    "no_free_lunch_errors",
    "You rescale p to sum to 1 over the unseen inputs. Use the probabilities as they are.",
    change={"@ unseen": "@ unseen / unseen.sum()"},
)
mistake(
    "no_free_lunch_errors",
    "You count the misclassified inputs. Weight each by its probability.",
    change={"0, p)": "0, 1.0)"},
)
mistake(
    "no_free_lunch_errors",
    "You give the learner its labels in the order of the inputs, as a mask does. It expects them "
    "in the order of seen.",
    change={"labels[seen]": "labels[np.sort(seen)]"},
)
mistake(
    "no_free_lunch_errors",
    "Your second number is the mean over the targets. Return their sum.",
    change={"errors.sum()": "errors.mean()"},
)

mistake(
    "polynomial_fit",
    "Your coefficients start with the highest power, as those of np.polyfit and np.vander do. The "
    "constant term comes first here.",
    change={"increasing=True": "increasing=False"},
)
mistake(
    "polynomial_fit",
    "lam has no effect on your fit. Where does it enter the normal equations?",
    change={"np.sqrt(lam)": "0"},
)
mistake(
    "polynomial_fit",
    "Your constant term is not penalised. Many libraries exclude it from the penalty, but this "
    "objective includes it.",
    change={"np.eye(degree + 1)": "np.diag(np.arange(degree + 1) > 0)"},
)
mistake(
    "polynomial_fit",
    "Your penalty is half as strong as it should be. Both terms of the objective have a factor ½, "
    "so it cancels.",
    change={"np.sqrt(lam)": "np.sqrt(lam / 2)"},
)
mistake(
    "polynomial_fit",
    "Your penalty is N times too strong, as if the squared errors were averaged. The objective "
    "sums them.",
    change={"np.sqrt(lam)": "np.sqrt(lam * len(x))"},
)
mistake(
    "polynomial_fit",
    "Your penalty is ten times too strong. That reproduces the slide's column for ln λ = 0, but "
    "the column does not follow from the objective.",
    change={"np.sqrt(lam)": "np.sqrt(lam * 10)"},
)


@mistake(
    "polynomial_fit",
    "You find each coefficient on its own, by the formula on a slide. That is not least squares: "
    "the coefficients depend on each other, through the normal equations.",
)
def follows_the_slide(x, y, degree, lam=0.0):
    return np.array([x @ y / np.sum(x ** (j + 1)) for j in range(degree + 1)])


mistake(
    "polynomial_error_curve",
    "Your errors are mean squares. RMS takes their square root.",
    change={"np.sqrt(np.mean": "(np.mean"},
)
mistake(
    "polynomial_error_curve",
    "Your test error divides by the size of the training set, as a misprint in the notes does. "
    "Each set divides by its own size.",
    change={"np.mean(misses**2, axis=1)": "np.sum(misses**2, axis=1) / len(x)"},
)
mistake(
    "polynomial_error_curve",
    "Your errors are too low by a factor of √2, like the curve on the slide. The ½ of the "
    "objective is not part of the RMS error.",
    change={"misses**2": "misses**2 / 2"},
)
mistake(
    "polynomial_error_curve",
    "Your curves stop one degree early. max_degree itself is included.",
    change={
        "return rms(x, y), rms(x_test, y_test)": "return rms(x, y)[:-1], rms(x_test, y_test)[:-1]"
    },
)
mistake(
    "polynomial_error_curve",
    "Your errors sum the squares under the root, so they grow with the size of the set. RMS "
    "averages them.",
    change={"np.mean": "np.sum"},
)
mistake(
    "polynomial_error_curve",
    "You divide by the size of the set after taking the root. The mean belongs under the root.",
    change={"np.mean(misses**2, axis=1))": "np.sum(misses**2, axis=1)) / len(inputs)"},
)
mistake(
    "polynomial_error_curve",
    "You fit new polynomials to the test set. A test error measures the fits to the training set, "
    "on samples that they have not seen.",
    change={
        "for w in fits]": "for w in [polynomial_fit(inputs, outputs, k) for k in range(len(fits))]]"
    },
)

mistake(
    "learn_threshold_rule",
    "A sample exactly on a threshold counts as above it in your rules. Equality belongs to the "
    "lower side.",
    change={"> thresholds": ">= thresholds"},
)
mistake(
    "learn_threshold_rule",
    "Your bound counts half of the rules. Each threshold gives two, one for each sign.",
    change={"rates.size": "thresholds.size"},
)
mistake(
    "learn_threshold_rule",
    "You try only rules that predict +1 above the threshold. The other sign can be better.",
    change={"signs = (1, -1)": "signs = (1, 1)"},
)
mistake(
    "learn_threshold_rule",
    "Your rule contains the index of its threshold. It should contain the value.",
    change={"thresholds[k, t]": "t"},
)
mistake(
    "learn_threshold_rule",
    "Your third number is only the gap. The bound on the true error also includes the training "
    "error.",
    change={"error + gap": "gap"},
)
