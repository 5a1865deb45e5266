"""Known mistakes of chapter 3."""

import itertools

import numpy as np

from grader import mistake
from reference import ch03_discriminants as reference

BIAS_FIRST = {"[X, np.ones(len(X))]": "[np.ones(len(X)), X]"}
NO_BIAS = {"np.ones(len(X))]": "np.zeros(len(X))]"}
ONE_MORE_EPOCH = {"range(max_epochs)": "range(max_epochs + 1)"}
ONE_FEWER_EPOCH = {"range(max_epochs)": "range(max_epochs - 1)"}
ONE_EPOCH = {"if clean:": "if True:"}

TOO_MANY = "You train for one epoch more than max_epochs allows. Check where your count starts."
TOO_FEW = "You train for one epoch fewer than max_epochs allows. Check where your count starts."
ONE_PASS = (
    "This is the result of the first epoch. An update can misclassify earlier samples, so repeat "
    "until a whole epoch makes no update."
)
BIAS_IS_LAST = "Your answers take the first weight as the bias. In this course the bias is last."
BIAS_UNUSED = "The last column of W has no effect on your labels. It contains the biases."

# Counting

AS_IN_THE_NOTES = {"n_alone + ": "(0 < n_alone < n_classes) + n_alone + "}
for count in ({}, AS_IN_THE_NOTES):
    mistake(
        "discriminant_count",
        "Each pair is counted twice. One function serves both (i, j) and (j, i).",
        change={"math.comb": "math.perm", **count},
    )
    mistake(
        "discriminant_count",
        "You count the pairs among all the classes. A class that is separated alone is in no pair.",
        change={"n_classes - n_alone": "n_classes", **count},
    )
mistake(
    "discriminant_count",
    "This counts only the pairs. Each class that is separated alone needs a function too.",
    change={"n_alone + ": ""},
)
mistake(
    "discriminant_count",
    "You always add a function for the remaining classes as a group. When no class is separated "
    "alone, or every class is, it has nothing to separate.",
    change={"n_alone + ": "1 + n_alone + "},
)
mistake(
    "discriminant_count",
    "Your count pairs each remaining class with itself as well. How many other classes is each "
    "paired with?",
    change={"n_classes - n_alone": "n_classes - n_alone + 1"},
)

mistake(
    "polynomial_weight_count",
    "Your count is too small by 1. The constant term has a weight too.",
    change={"degree, degree)": "degree, degree) - 1"},
)
mistake(
    "polynomial_weight_count",
    "This counts the products of exactly `degree` variables. The lower degrees have weights too.",
    change={"d + degree": "d + degree - 1"},
)
mistake(
    "polynomial_weight_count",
    "This counts only the powers of single variables. Mixed products such as x1·x2 are missing.",
    change={"math.comb(d + degree, degree)": "d * degree + 1"},
)
mistake(
    "polynomial_weight_count",
    "Large counts have lost their last digits in a float. In Python, / always gives a float: use "
    "integer arithmetic.",
    change={"math.comb(d + degree, degree)": "int(float(math.comb(d + degree, degree)))"},
)

# Boundaries and regions

mistake(
    "interval_discriminant",
    "Your discriminant is positive inside the interval, as the text of 3.3.2 implies. The inside "
    "is the second class, so it must be negative there.",
    change={"return np": "return -np"},
)
mistake(
    "interval_discriminant",
    "Your discriminant is zero at -low and -high. Check the sign of the weight of x.",
    change={"-(low + high)": "low + high"},
)
mistake(
    "interval_discriminant",
    "Your weights are in the order (1, x, x²). The mapped sample is (x², x, 1).",
    change={"high])": "high])[::-1]"},
)
mistake(
    "interval_discriminant",
    "The constant term has the wrong sign. Substitute x = low into your discriminant: is it zero?",
    change={"low * high": "-low * high"},
)

mistake(
    "min_distance_boundary",
    "The boundary is in the correct position, but positive on the side of centre2.",
    change={"centre1 - centre2": "centre2 - centre1"},
)
mistake(
    "min_distance_boundary",
    "b is twice too large for your w. The midpoint of the centres must score zero.",
    change={" / 2": ""},
)
mistake(
    "min_distance_boundary",
    "b has the wrong sign. The boundary is w·x + b = 0, and the midpoint must lie on it.",
    change={"-w @": "w @"},
)
mistake(
    "min_distance_boundary",
    "Your boundary passes through the origin. It must pass midway between the centres.",
    change={"-w @ (centre1 + centre2) / 2": "0"},
)
mistake(
    "min_distance_boundary",
    "b is half as large as your w needs. The midpoint of the centres must score zero.",
    change={" / 2": " / 4"},
)

mistake("largest_discriminant_decision", BIAS_IS_LAST, change=BIAS_FIRST)
mistake("largest_discriminant_decision", BIAS_UNUSED, change=NO_BIAS)
mistake(
    "largest_discriminant_decision",
    "You pick the smallest discriminant. It is a score, not a distance: the largest wins.",
    change={"argmax": "argmin"},
)
mistake(
    "largest_discriminant_decision",
    "You pick the discriminant farthest from zero. A large negative score is evidence against a "
    "class.",
    change={"(_augment(X)": "np.abs(_augment(X)"},
)
mistake(
    "largest_discriminant_decision",
    "Where no score is positive you answer class 0. The largest score may be negative.",
    change={"W.T)": "W.T).clip(0)"},
)

mistake("one_vs_rest_decision", BIAS_IS_LAST, change=BIAS_FIRST)
mistake("one_vs_rest_decision", BIAS_UNUSED, change=NO_BIAS)
mistake(
    "one_vs_rest_decision",
    "A sample with several positive scores is assigned to the first of those classes. It should "
    "be undecided.",
    change={"== 1": ">= 1"},
)
mistake(
    "one_vs_rest_decision",
    "A sample with several positive scores is assigned to the class with the largest. It should "
    "be undecided.",
    change={"== 1": ">= 1", "claims.argmax": "(_augment(X) @ W.T).argmax"},
)
mistake(
    "one_vs_rest_decision",
    "A sample with no positive score is assigned to class 0. It should be undecided.",
    change={"== 1": "<= 1"},
)


@mistake(
    "one_vs_rest_decision",
    "This is the rule of the largest discriminant, which always decides. Here only the signs "
    "count, and exactly one must be positive.",
)
def always_decides(W, X):
    return reference.largest_discriminant_decision(W, X)


mistake("pairwise_decision", BIAS_UNUSED, change=NO_BIAS)
mistake(
    "pairwise_decision",
    "You take a majority vote, which always decides. A class must win every one of its pairs.",
    change={"== n_classes - 1": ">= 0"},
)
mistake(
    "pairwise_decision",
    "Every pair is decided for the wrong class. A positive d_ij favours i, the lower class index.",
    change={"> 0": "< 0"},
)
mistake(
    "pairwise_decision",
    "You read the first function with its sign reversed, as the figure's legend in 3.2.2 does. A "
    "positive d_01 favours class 0.",
    change={"@ W.T": "@ np.vstack([-W[:1], W[1:]]).T"},
)
mistake(
    "pairwise_decision",
    "You take the rows in the order (0,1), (0,2), (1,2), (0,3), ... All the pairs of class 0 come "
    "first.",
    change={
        "first, second = np.triu_indices(n_classes, k=1)": (
            "second, first = np.tril_indices(n_classes, k=-1)"
        )
    },
)


@mistake(
    "pairwise_decision",
    "You give class i the region where all the functions of its pairs are positive. When i is the "
    "second of a pair the sign is reversed: d_ji = -d_ij.",
)
def reverse_pair_keeps_sign(W, X, n_classes):
    positive = X @ W[:, :-1].T + W[:, -1] > 0
    first, second = np.triu_indices(n_classes, k=1)
    claims = np.array(
        [positive[:, (first == i) | (second == i)].all(axis=1) for i in range(n_classes)]
    )
    return np.where(claims.any(axis=0), claims.argmax(axis=0), -1)


mistake(
    "piecewise_linear_decision",
    "You return the index of the nearest centre. Which class does it belong to?",
    change={"owners[distances.argmin(axis=1)]": "distances.argmin(axis=1)"},
)
mistake(
    "piecewise_linear_decision",
    "Your nearest centre is by Manhattan distance. Euclidean distance squares the differences.",
    change={"((X[:, None] - centres) ** 2)": "np.abs(X[:, None] - centres)"},
)


@mistake(
    "piecewise_linear_decision",
    "You merge the centres of a class into their mean, which makes the boundary linear again. "
    "Compute the distance to every centre.",
)
def merges_centres(centres, owners, X):
    classes = np.unique(owners)
    means = np.array([centres[owners == c].mean(axis=0) for c in classes])
    return reference.piecewise_linear_decision(means, classes, X)


mistake(
    "monomial_features",
    "The column of ones is missing. It is the product of no features.",
    change={"range(degree + 1)": "range(min(degree, 1), degree + 1)"},
)
mistake(
    "monomial_features",
    "No feature is repeated in your products, so squares and higher powers are missing.",
    change={"combinations_with_replacement": "combinations"},
)
mistake(
    "monomial_features",
    "Mixed products appear once for each order of their factors. x1·x2 and x2·x1 are one column.",
    change={"combinations_with_replacement": "product", ", size)": ", repeat=size)"},
)
mistake(
    "monomial_features",
    "You have only the products of exactly `degree` features. The lower degrees belong there too.",
    change={"range(degree + 1)": "[degree]"},
)
mistake(
    "monomial_features",
    "You have only the powers of single features. Mixed products such as x1·x2 are missing.",
    change={", size)": ", size) if len(set(factors)) < 2"},
)


@mistake(
    "monomial_features",
    "Each feature's own power goes up to `degree`. It is the sum of the powers that may not "
    "exceed it.",
)
def bounds_each_power(X, degree):
    powers = itertools.product(range(degree + 1), repeat=X.shape[1])
    return np.column_stack([(X ** np.array(power)).prod(axis=1) for power in powers])


# Fisher's discriminant

WITHIN = "len(p1) * p1.var() + len(p2) * p2.var()"
mistake(
    "fisher_criterion",
    "Your denominator adds variances. s1 and s2 are sums of squares, with no divisor.",
    change={WITHIN: "p1.var() + p2.var()"},
)
mistake(
    "fisher_criterion",
    "The distance between the projected means is not squared, so your J depends on the norm of w.",
    change={"(p1.mean() - p2.mean()) ** 2": "abs(p1.mean() - p2.mean())"},
)
mistake(
    "fisher_criterion",
    "Your scatter is measured from the mean of all the samples. Each class has its own mean.",
    change={WITHIN: "(len(p1) + len(p2)) * np.append(p1, p2).var()"},
)
mistake(
    "fisher_criterion",
    "Your denominator is squared once too often. s1 and s2 are already sums of squares.",
    change={WITHIN: "(len(p1) * p1.var()) ** 2 + (len(p2) * p2.var()) ** 2"},
)

SW = "A.T @ A + B.T @ B"
mistake(
    "fisher_direction",
    "This is the line through the two means. Fisher's direction also accounts for the scatter "
    "within the classes.",
    change={f"np.linalg.solve({SW}, m1 - m2)": "m1 - m2"},
)
mistake(
    "fisher_direction",
    "You multiply by Sw where the formula has its inverse.",
    change={f"np.linalg.solve({SW}, m1 - m2)": f"({SW}) @ (m1 - m2)"},
)
mistake(
    "fisher_direction",
    "Each class's scatter is divided by its size, which changes the direction of w when the sizes "
    "differ. S1 and S2 have no divisor.",
    change={SW: "A.T @ A / len(A) + B.T @ B / len(B)"},
)
mistake(
    "fisher_direction",
    "You add two sample covariances, each divided by its size minus 1, as np.cov gives them. S1 "
    "and S2 have no divisor.",
    change={SW: "A.T @ A / max(len(A) - 1, 1) + B.T @ B / max(len(B) - 1, 1)"},
)
mistake(
    "fisher_direction",
    "Your scatter is measured from the origin. Subtract each class's mean first.",
    change={"X1 - m1, X2 - m2": "X1, X2"},
)
mistake(
    "fisher_direction",
    "Only the diagonal of Sw affects your direction. Use the inverse of the whole matrix.",
    change={SW: f"np.diag(np.diag({SW}))"},
)

# Perceptrons

mistake(
    "perceptron",
    "w stays at zero. At the start every score is exactly 0, and that must count as a mistake.",
    change={"<= 0": "< 0"},
)
mistake(
    "perceptron",
    "A score of zero is accepted as correct for class -1, as in the first form of the rule in "
    "3.5.2. It is a mistake for both classes.",
    change={"w @ z <= 0": "w @ z < 0 or (w @ z == 0 and z[-1] > 0)"},
)
mistake(
    "perceptron",
    "A score of zero is accepted as correct for class +1. It is a mistake for both classes.",
    change={"w @ z <= 0": "w @ z < 0 or (w @ z == 0 and z[-1] < 0)"},
)
mistake(
    "perceptron",
    "You subtract the sample on every mistake, as the first form of the rule in 3.5.2 prints it. "
    "A mistake on class +1 must add it.",
    change={"w += rate * z": "w -= rate * z * z[-1]"},
)
mistake("perceptron", "Your w has its bias first. It belongs last.", change=BIAS_FIRST)
mistake(
    "perceptron",
    "The rate has no effect on your w. It scales every update.",
    change={"rate * z": "z"},
)
mistake(
    "perceptron",
    "For class -1 you change the sign of the features but not of the appended 1. The label "
    "multiplies the whole augmented sample.",
    change={"_signed(X, y)": "_augment(X * y[:, None])"},
)
mistake(
    "perceptron",
    "You make at most one update per epoch, and then start again from the first sample. Continue "
    "with the next sample instead.",
    change={"clean = False": "clean = False; break"},
)
mistake(
    "perceptron",
    "You score all the samples of an epoch with the same w. Each update must take effect before "
    "the next sample is scored.",
    change={"for z in Z:": "for z, score in zip(Z, Z @ w):", "w @ z <= 0": "score <= 0"},
)
mistake("perceptron", ONE_PASS, change=ONE_EPOCH)
mistake("perceptron", TOO_MANY, change=ONE_MORE_EPOCH)
mistake("perceptron", TOO_FEW, change=ONE_FEWER_EPOCH)
mistake(
    "perceptron",
    "The rate scales your update of the weights but not that of the bias.",
    change={"rate * z": "np.append(rate * z[:-1], z[-1])"},
)

mistake(
    "perceptron_mistake_bound",
    "Your R is the norm of a sample without its appended 1. Measure the augmented samples.",
    change={"(Z**2)": "(X**2)"},
)
mistake(
    "perceptron_mistake_bound",
    "Your margin is not divided by ‖w‖, so the bound changes when w is scaled.",
    change={" / np.linalg.norm(w)": ""},
)
mistake(
    "perceptron_mistake_bound",
    "Your ‖w‖ omits the bias. This bound works in the augmented space, so it counts too.",
    change={"norm(w)": "norm(w[:-1])"},
)
mistake(
    "perceptron_mistake_bound",
    "You take the absolute value of the scores, as the notes' distance does, so a sample on the "
    "wrong side is not detected. Keep the sign of y·(w·x̃).",
    change={"(Z @ w)": "np.abs(Z @ w)"},
)
mistake(
    "perceptron_mistake_bound",
    "This is R/γ. The bound is its square.",
    change={"margin**2)": "margin**2) ** 0.5"},
)

mistake(
    "dual_perceptron",
    "alpha stays at zero. At the start every score is exactly 0, and that must count as a mistake.",
    change={"<= 0": "< 0"},
)
mistake(
    "dual_perceptron",
    "Your alpha has the signs of the labels. It never decreases: the label appears in the score.",
    change={"return alpha,": "return alpha * y,"},
)
mistake(
    "dual_perceptron",
    "Your score adds alpha_j·gram[j, i] without the label y_j, so both classes contribute with "
    "the same sign.",
    change={"(alpha * y)": "alpha"},
)
mistake(
    "dual_perceptron",
    "b is updated but is not used in your test for a mistake. The score includes it.",
    change={" + b)": ")"},
)
mistake(
    "dual_perceptron",
    "The rate has no effect on your answer. It scales the updates of both alpha and b.",
    change={"alpha[i] += rate": "alpha[i] += 1", "rate * y[i]": "y[i]"},
)
mistake(
    "dual_perceptron",
    "The rate scales your update of alpha but not that of b.",
    change={"rate * y[i]": "y[i]"},
)
mistake("dual_perceptron", ONE_PASS, change=ONE_EPOCH)
mistake("dual_perceptron", TOO_MANY, change=ONE_MORE_EPOCH)
mistake(
    "dual_perceptron",
    "The rate scales your update of b but not that of alpha.",
    change={"alpha[i] += rate": "alpha[i] += 1"},
)

mistake(
    "multiclass_perceptron",
    "On a mistake you punish every other class, as the notes' program for homework 5 does. Only "
    "those that score at least as high as the true class are competing classes (section 3.5.3).",
    change={"W[rivals] -=": "W[np.arange(len(W)) != i] -="},
)
mistake(
    "multiclass_perceptron",
    "W stays at zero. At the start all the scores tie, and a class that ties is a competing class.",
    change={">=": ">"},
)
mistake(
    "multiclass_perceptron",
    "You reward the true class once for each competing class. It is rewarded once, however many "
    "there are.",
    change={"W[i] += rate * x": "W[i] += rate * x * rivals.sum()"},
)
mistake(
    "multiclass_perceptron",
    "You punish only the highest-scoring competing class. Every class that scores at least as "
    "high as the true one is punished.",
    change={"W[rivals] -=": "W[np.where(rivals, scores, -np.inf).argmax()] -="},
)
mistake(
    "multiclass_perceptron",
    "You punish the classes that score no higher than the true one, as the misprinted condition "
    "in 3.5.3 suggests. The competing classes are those that score at least as high.",
    change={">=": "<="},
)
mistake(
    "multiclass_perceptron",
    "Your W has one column for each class. It should have one row for each.",
    change={"return W": "return W.T"},
)
mistake(
    "multiclass_perceptron",
    "Your W has one row for each sample, which suits only the homework. It needs one for each "
    "class.",
    change={"y.max() + 1": "len(y)"},
)
mistake(
    "multiclass_perceptron",
    "The rate has no effect on your W. It scales both rewards and punishments.",
    change={"-= rate * x": "-= x", "+= rate * x": "+= x"},
)
mistake("multiclass_perceptron", ONE_PASS, change=ONE_EPOCH)
mistake("multiclass_perceptron", TOO_MANY, change=ONE_MORE_EPOCH)

mistake(
    "perceptron_criterion_descent",
    "Your step increases the criterion. Check both minus signs: one in J and one in the step.",
    change={"w - rate": "w + rate"},
)
mistake(
    "perceptron_criterion_descent",
    "Your gradient is a mean over the misclassified samples. J is a sum.",
    change={".sum(axis=0)": ".sum(axis=0) / max((Z @ w <= 0).sum(), 1)"},
)
mistake(
    "perceptron_criterion_descent",
    "Your gradient is divided by the number of samples. J is a sum.",
    change={".sum(axis=0)": ".sum(axis=0) / len(Z)"},
)
mistake(
    "perceptron_criterion_descent",
    "Samples that score exactly zero are left out of your gradient. They count as misclassified.",
    change={"<= 0": "< 0"},
)
mistake(
    "perceptron_criterion_descent",
    "You use the initially misclassified samples in every step. Find them again for each new w.",
    change={"Z @ w": "Z @ start"},
)

# Least mean square error

mistake(
    "ho_kashyap_step",
    "Your targets decrease where the error is negative. Only a positive error may move a target.",
    change={"(error + np.abs(error))": "2 * error"},
)
mistake(
    "ho_kashyap_step",
    "Your targets increase half as much as they should. What is error + |error| for a positive "
    "error?",
    change={"(error + np.abs(error))": "error.clip(0)"},
)
mistake(
    "ho_kashyap_step",
    "Your error has its sign reversed, so the wrong targets increase. It is the score minus the "
    "target.",
    change={"Z @ w - targets": "targets - Z @ w"},
)
mistake(
    "ho_kashyap_step",
    "You read |error| as the norm of the vector. It is the absolute value of each entry.",
    change={"np.abs(error)": "np.linalg.norm(error)"},
)

mistake(
    "ho_kashyap",
    'You answer "inseparable" when some entry of the error is negative. That proves nothing while '
    "another entry is still positive.",
    change={"(error <= 1e-6).all()": "(error < -1e-6).any()"},
)
mistake(
    "ho_kashyap",
    'You answer "inseparable" when max_steps is reached. That is no proof, so it is "undecided".',
    change={'"undecided"': '"inseparable"'},
)
mistake(
    "ho_kashyap",
    'You answer "undecided" whenever the first step gives no verdict. Do the updated targets '
    "reach the next step?",
    change={"range(max_steps)": "range(min(max_steps, 1))"},
)
mistake(
    "ho_kashyap",
    'You never answer "inseparable". The positive errors only tend to zero, so the test on the '
    "errors needs its tolerance.",
    change={'return "inseparable"': 'return "undecided"'},
)
mistake(
    "ho_kashyap",
    "You take one step more than max_steps allows. Check where your count starts.",
    change={"range(max_steps)": "range(max_steps + 1)"},
)
mistake(
    "ho_kashyap",
    "Your targets follow the negative errors too, so w never improves. Only a positive error may "
    "move a target.",
    change={"(error + np.abs(error))": "error"},
)

mistake(
    "potential_function_charges",
    "The charges stay at zero. At the start the potential is exactly 0, and that must count as a "
    "mistake.",
    change={"<= 0": "< 0"},
)
mistake(
    "potential_function_charges",
    "Your potential decays with the distance. It should decay with the squared distance.",
    change={".sum(axis=2))": ".sum(axis=2) ** 0.5)"},
)
mistake(
    "potential_function_charges",
    "You return how often each sample was misclassified. A charge also has the sign of its label.",
    change={"return charges": "return np.abs(charges)"},
)
mistake(
    "potential_function_charges",
    "Your charges stop at ±1. A sample that is misclassified again adds to its existing charge.",
    change={"+= y[i]": "= y[i]"},
)
mistake("potential_function_charges", ONE_PASS, change=ONE_EPOCH)

# Decision trees

mistake(
    "label_impurities",
    "Your entropy uses the natural logarithm. Bits need base 2.",
    change={"np.log2": "np.log"},
)
mistake(
    "label_impurities",
    "Your entropy is negative. The logarithm of a proportion is below zero, hence the minus sign.",
    change={"-p @": "p @"},
)
mistake(
    "label_impurities",
    "Your Gini index is Σ p², the probability that two labels are equal. Impurity is the "
    "probability that they differ.",
    change={"1 - p @ p": "p @ p"},
)
mistake(
    "label_impurities",
    "A class with no samples turns your entropy into NaN, as 0·log 0 does. It should add nothing.",
    change={
        "np.unique(y, return_counts=True)[1]": "np.bincount(y)",
        "np.log2(p)": "np.log2(np.where(p > 0, p, np.nan))",
    },
)

mistake(
    "attribute_information_gain",
    "You average the branches equally. Weight each by its fraction of the samples.",
    change={"len(branch) / len(y)": "1 / len(branches)"},
)
mistake(
    "attribute_information_gain",
    "This is the entropy that remains after the split. The gain is the decrease in entropy.",
    change={"label_impurities(y)[0] - remaining": "remaining"},
)
mistake(
    "attribute_information_gain",
    "Your entropies use the natural logarithm. Bits need base 2.",
    change={"np.log2": "np.log"},
)

mistake(
    "decision_tree_predict",
    "A sample exactly on a threshold goes right in your tree. It should go left.",
    change={"<=": "<"},
)
mistake(
    "decision_tree_predict",
    "Your branches are swapped. Values up to the threshold go left.",
    change={"<=": ">"},
)
mistake(
    "decision_tree_predict",
    "Every test uses the root's feature. Each node specifies its own.",
    change={'node["feature"]': 'tree["feature"]'},
)

UNWEIGHTED = {"sizes - (counts**2).sum(axis=1) / sizes": "1 - (counts**2).sum(axis=1) / sizes**2"}
EQUAL_BRANCHES = (
    "Your best split counts both branches equally, which favours splitting off a few samples. "
    "Weight each Gini index by the size of its branch."
)
ON_A_VALUE = {"(levels[:-1] + levels[1:]) / 2": "levels[:-1]"}
NOT_MIDWAY = "Your thresholds are values of the samples. Use the midpoints between adjacent values."
NEEDS_GAIN = {"None, np.inf": "None, _gini_cost(np.ones((1, len(y))), y)[0] - 1e-9"}

mistake("gini_best_split", EQUAL_BRANCHES, change=UNWEIGHTED)
mistake("gini_best_split", NOT_MIDWAY, change=ON_A_VALUE)
mistake(
    "gini_best_split",
    "You return None when no split gains anything. None is only for when there is no candidate.",
    change=NEEDS_GAIN,
)
mistake(
    "gini_best_split",
    "Your split is always the best one on feature 0. Compare the candidates of every feature.",
    change={"enumerate(X.T)": "enumerate(X.T[:1])"},
)

mistake("grow_decision_tree", EQUAL_BRANCHES, change=UNWEIGHTED)
mistake("grow_decision_tree", NOT_MIDWAY, change=ON_A_VALUE)
mistake(
    "grow_decision_tree",
    "You stop at a node where no split gains anything. Split it anyway: the next level may gain.",
    change=NEEDS_GAIN,
)
mistake(
    "grow_decision_tree",
    "Your tree is one level too deep. The root has depth 0, and a node at max_depth is a leaf.",
    change={"max_depth > 0": "max_depth >= 0"},
)
mistake(
    "grow_decision_tree",
    "Your tree is one level too shallow. The root has depth 0, so max_depth 1 allows one test.",
    change={"max_depth > 0": "max_depth > 1"},
)
mistake(
    "grow_decision_tree",
    "You continue to split nodes whose samples are all of one class. Such a node is a leaf.",
    change={" and len(set(y)) > 1": ""},
)
mistake(
    "grow_decision_tree",
    "An impure leaf takes the class of its first sample. It should take the most frequent class.",
    change={"np.bincount(y).argmax()": "y[0]"},
)
