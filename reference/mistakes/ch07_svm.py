"""Known mistakes in chapter 7: Support vector machines."""

import numpy as np

from grader import mistake
from reference import ch07_svm as reference

mistake(
    "hyperplane_margins",
    "Your margins are never negative. The label decides whether a sample is on the correct side.",
    change={"y * (X @ w + b)": "np.abs(X @ w + b)"},
)
mistake(
    "hyperplane_margins",
    "Your geometric margin is divided by ‖w‖². A distance needs the norm itself.",
    change={"np.linalg.norm(w)": "w @ w"},
)
mistake(
    "hyperplane_margins",
    "Your norm of w includes b. The bias moves the hyperplane, and is not part of its normal.",
    change={"np.linalg.norm(w)": "np.linalg.norm([*w, b])"},
)
mistake(
    "hyperplane_margins",
    "1/‖w‖ is the geometric margin only when the functional margin is 1. It need not be here.",
    change={"functional / float": "1 / float"},
)
mistake(
    "hyperplane_margins",
    "Your two margins are swapped. The geometric one is the distance, and it comes second.",
    change={
        "functional, functional / float(np.linalg.norm(w))": (
            "functional / float(np.linalg.norm(w)), functional"
        )
    },
)

mistake(
    "svm_dual_objective",
    "The labels have no effect on your value. Each product in the double sum contains two of them.",
    change={"alpha * y": "alpha"},
)
mistake(
    "svm_dual_objective",
    "The double sum counts twice as much as it should. It has a factor ½.",
    change={" / 2": ""},
)
mistake(
    "svm_dual_objective",
    "This is the negative, as used for minimisation. Return the value to be maximised.",
    change={"return float": "return -float"},
)
mistake(
    "svm_dual_objective",
    "Your double sum has only the terms with i = j. It should include every pair.",
    change={"signed @ K @ signed": "alpha**2 @ K.diagonal()"},
)
mistake(
    "svm_dual_objective",
    "Your first sum includes the labels. It should sum only the multipliers.",
    change={"alpha.sum()": "signed.sum()"},
)
mistake(
    "svm_dual_objective",
    "Your double sum has each pair of different samples once. It needs both (i, j) and (j, i).",
    change={"@ K @": "@ np.tril(K) @"},
)

mistake(
    "svm_primal_from_dual",
    "Your b comes from the first sample, support vector or not. The notes omit that the sample "
    "must have α > 0.",
    change={"alpha.argmax()": "0"},
)
mistake(
    "svm_primal_from_dual",
    "Your b is averaged over all the samples. Only the support vectors have a margin of 1.",
    change={"y[j] - X[j] @ w": "np.mean(y - X @ w)"},
)
mistake(
    "svm_primal_from_dual",
    "Your w ignores the labels. The two classes contribute with opposite signs.",
    change={"(alpha * y) @ X": "alpha @ X"},
)
mistake(
    "svm_primal_from_dual",
    "b has the wrong sign. The hyperplane here is w·x + b = 0.",
    change={"y[j] - X[j] @ w": "X[j] @ w - y[j]"},
)
mistake(
    "svm_primal_from_dual",
    "Your w is scaled to norm 1. Keep the scale at which the functional margin is 1.",
    change={"w, float(y[j] - X[j] @ w)": "w / np.sqrt(w @ w), (y[j] - X[j] @ w) / np.sqrt(w @ w)"},
)
mistake(
    "svm_primal_from_dual",
    "Your b gives the first support vector the score 1, even if its label is -1. It is the "
    "margin, label times score, that is 1.",
    change={"alpha.argmax()": "np.flatnonzero(alpha)[0]", "y[j] -": "1 -"},
)
mistake(
    "svm_primal_from_dual",
    "Your b gives the last support vector the score 1, even if its label is -1. It is the margin, "
    "label times score, that is 1.",
    change={"alpha.argmax()": "np.flatnonzero(alpha)[-1]", "y[j] -": "1 -"},
)

mistake(
    "soft_margin_objective",
    "Some of your slack variables are negative. A sample outside the margin has the slack 0.",
    change={"np.maximum(0, 1 - y * (X @ w + b))": "1 - y * (X @ w + b)"},
)
mistake(
    "soft_margin_objective",
    "This is the perceptron's loss, which starts at the boundary. The hinge starts at margin 1.",
    change={"1 - y *": "-y *"},
)
mistake(
    "soft_margin_objective",
    "Your objective averages the slack variables. It should sum them.",
    change={"slacks.sum()": "slacks.mean()"},
)
mistake(
    "soft_margin_objective",
    "Your objective uses the norm of w. It should use the squared norm.",
    change={"w @ w": "np.linalg.norm(w)"},
)
mistake(
    "soft_margin_objective",
    "The label does not multiply your b. A margin is the label times the whole score: check your "
    "brackets.",
    change={"y * (X @ w + b)": "(y * (X @ w) + b)"},
)

mistake(
    "svm_kkt_violations",
    "You take the score for the margin. For a sample of class -1 they have opposite signs.",
    change={"y * scores": "scores"},
)
mistake(
    "svm_kkt_violations",
    "You report samples inside the margin even when α = C. A soft margin allows that.",
    change={"(alpha < C) & ": ""},
)
mistake(
    "svm_kkt_violations",
    "You miss samples that lie outside the margin with α > 0. Complementary slackness forbids "
    "that.",
    change={"too_far | ": ""},
)
mistake(
    "svm_kkt_violations",
    "You accept multipliers below 0 or above C. Regardless of the margin, α must stay in that "
    "range.",
    change={" | outside": ""},
)
mistake(
    "svm_kkt_violations",
    "You compare the margins with 1 exactly. Allow a difference of up to tol.",
    change={"1 - tol": "1", "1 + tol": "1"},
)
mistake(
    "svm_kkt_violations",
    "You treat a negative α as if it were 0. It always violates the KKT conditions, regardless of "
    "the margin.",
    change={"(alpha < 0) | ": ""},
)

mistake(
    "svm_kernel_matrix",
    "Your Gaussian kernel is too narrow. The exponent's denominator has a factor 2.",
    change={"(2 * sigma**2)": "sigma**2"},
)
mistake(
    "svm_kernel_matrix",
    "Your Gaussian kernel treats sigma as a variance. It is a standard deviation.",
    change={"sigma**2": "sigma"},
)
mistake(
    "svm_kernel_matrix",
    "Your Gaussian kernel uses the distance. It needs the squared distance.",
    change={"-squared /": "-np.sqrt(squared) /"},
)
mistake(
    "svm_kernel_matrix",
    "Your polynomial kernel adds the offset after the power. Add it before the power.",
    change={"(X @ Z.T + offset) ** degree": "(X @ Z.T) ** degree + offset"},
)
mistake(
    "svm_kernel_matrix",
    "Your polynomial kernel always adds 1. Use the offset that you are given.",
    change={"+ offset": "+ 1"},
)

mistake(
    "gaussian_kernel_features",
    "Your features expand exp(x z / 2σ²), as the hint in the notes does. Expand (x - z)² to see "
    "how the 2 cancels.",
    change={"np.arange(1, terms)": "2 * np.arange(1, terms)"},
)
mistake(
    "gaussian_kernel_features",
    "Each feature is divided by the whole of n!, so an inner product divides by it twice. "
    "φ(x) and φ(z) must share it.",
    change={"np.sqrt(np.arange(1, terms))": "np.arange(1, terms)"},
)
mistake(
    "gaussian_kernel_features",
    "Your features give only the middle factor. Each vector must include its own g(x) too.",
    change={"np.exp(-(scaled**2) / 2)": "np.ones_like(scaled)"},
)
mistake(
    "gaussian_kernel_features",
    "Your powers are of x/σ². The σ² of the series is shared between φ(x) and φ(z).",
    change={"scaled / np.sqrt": "scaled / sigma / np.sqrt"},
)


@mistake("gaussian_kernel_features", "Your series starts at n = 1. The constant term is missing.")
def starts_at_one(x, sigma, terms):
    return reference.gaussian_kernel_features(x, sigma, terms + 1)[:, 1:]


mistake(
    "kernel_svm_scores",
    "Your b is averaged over all the support vectors. Those with α = C may lie inside the margin.",
    change={"(alpha > 0) & (alpha < C)": "alpha > 0"},
)
mistake(
    "kernel_svm_scores",
    "Your b comes from the first support vector, even if its α is C. Such a sample may lie inside "
    "the margin.",
    change={"(alpha > 0) & (alpha < C)": "np.argmax(alpha > 0)"},
)
mistake(
    "kernel_svm_scores",
    "Your scores have no bias. Find b from a sample that lies exactly on the margin.",
    change={"signed + b": "signed"},
)
mistake(
    "kernel_svm_scores",
    "These are the predicted labels. Return the scores, before their signs are taken.",
    change={"K_queries @ signed + b": "np.sign(K_queries @ signed + b)"},
)
mistake(
    "kernel_svm_scores",
    "Your b comes from the last support vector, even if its α is C. Such a sample may lie inside "
    "the margin.",
    change={"(alpha > 0) & (alpha < C)": "np.flatnonzero(alpha)[-1]"},
)
mistake(
    "kernel_svm_scores",
    "Your bias has the wrong sign. The score adds b, and equals the label for a sample on the "
    "margin.",
    change={"signed + b": "signed - b"},
)

mistake(
    "svr_objective",
    "Targets below the tube have no loss in your result. The loss is the same on both sides.",
    change={"np.abs(errors)": "errors"},
)
mistake(
    "svr_objective",
    "Outside the tube you measure from the prediction. Measure from the edge of the tube.",
    change={"np.maximum(0, np.abs(errors) - epsilon)": "abs(errors) * (abs(errors) > epsilon)"},
)
mistake(
    "svr_objective",
    "Your tube is half as wide as it should be. It extends epsilon on each side.",
    change={"- epsilon": "- epsilon / 2"},
)

mistake(
    "smo_pair_update",
    "Your step ignores the bounds. Shorten it so that both multipliers stay in [0, C].",
    change={"np.clip(wanted, lowest, highest)": "wanted if eta > 0 else 0"},
)
mistake(
    "smo_pair_update",
    "You keep α_j in [0, C], but α_i can still leave that range. Its bounds limit the step too.",
    change={"lowest, highest)": "-alpha[j], C - alpha[j])"},
)
mistake(
    "smo_pair_update",
    "The limits for equal labels and for opposite labels are swapped. In which case do the two "
    "multipliers move in the same direction?",
    change={"y[i] == y[j]": "y[i] != y[j]"},
)
mistake(
    "smo_pair_update",
    "You change nothing when η = 0. The objective is then linear in the step: where is its "
    "maximum?",
    change={"np.copysign(np.inf, slope)": "0"},
)
mistake(
    "smo_pair_update",
    "Your step has the wrong sign, so the objective decreases. Check the order of the two errors.",
    change={"errors[i] - errors[j]": "errors[j] - errors[i]"},
)
mistake(
    "smo_pair_update",
    "Only α_j changes. α_i must move with it to keep Σ α y = 0.",
    change={"    new[i] -= y[i] * y[j] * t\n": ""},
)

mistake(
    "hard_margin_svm",
    "Your hyperplane is scaled to ‖w‖ = 1. It is the functional margin that should be 1, despite "
    "what the notes say about distances.",
    change={"w, b\n": "w / np.linalg.norm(w), b / np.linalg.norm(w)\n"},
)
mistake(
    "hard_margin_svm",
    "Your b comes from the first sample, support vector or not. The notes omit that the sample "
    "must have α > 0.",
    change={"w, b\n": "w, y[0] - X[0] @ w\n"},
)
mistake(
    "hard_margin_svm",
    "Your b is averaged over all the samples. Only the support vectors have a margin of 1.",
    change={"w, b\n": "w, np.mean(y - X @ w)\n"},
)
mistake(
    "hard_margin_svm",
    "b has the wrong sign. The hyperplane here is w·x + b = 0.",
    change={"w, b\n": "w, -b\n"},
)
mistake(
    "hard_margin_svm",
    "Your multipliers have the signs of the labels. Return α itself, which is never negative.",
    change={"np.abs(beta)": "beta"},
)
mistake(
    "hard_margin_svm",
    "Your multipliers are capped at 1, which makes the margin soft. A hard margin has no upper "
    "bound.",
    change={"y, y, np.inf": "y, y, 1.0"},
)

mistake(
    "smo_train",
    "b has the wrong sign. The score here adds b, though Platt's SMO subtracts a threshold.",
    change={"np.abs(beta), b": "np.abs(beta), -b"},
)
mistake(
    "smo_train",
    "Your b is averaged over all the support vectors. Those with α = C may lie inside the margin.",
    change={"np.abs(beta), b": "np.abs(beta), np.mean((y - K @ beta)[abs(beta) > 1e-8])"},
)
mistake(
    "smo_train",
    "Your multipliers have the signs of the labels. Return α itself, which is never negative.",
    change={"np.abs(beta)": "beta"},
)


@mistake("svr_train", "Your tube has no width: epsilon has no effect on the fit.")
def no_tube(K, targets, C, epsilon):
    return reference.svr_train(K, targets, C, 0.0)


@mistake("svr_train", "Your tube is half as wide as it should be. It extends epsilon on each side.")
def half_tube(K, targets, C, epsilon):
    return reference.svr_train(K, targets, C, epsilon / 2)


@mistake("svr_train", "Your β has the opposite sign. It is positive for targets above the fit.")
def beta_negated(K, targets, C, epsilon):
    beta, b = reference.svr_train(K, targets, C, epsilon)
    return -beta, b


@mistake(
    "svr_train",
    "Your b makes the errors average 0, as least squares would. Here it puts the samples with "
    "0 < |β| < C on the edges of the tube.",
)
def mean_error_bias(K, targets, C, epsilon):
    beta, _ = reference.svr_train(K, targets, C, epsilon)
    return beta, float(np.mean(targets - K @ beta))


mistake(
    "svr_train",
    "Your β is never negative. It should be negative for targets below the tube: check the signs "
    "when you combine its two parts.",
    change={"+ parts[signs < 0]": "- parts[signs < 0]"},
)

mistake(
    "train_digit_svm",
    "Your step size is constant. It should decrease as rate/t.",
    change={"w - rate / t": "w - rate", "b + rate / t": "b + rate"},
)
mistake(
    "train_digit_svm",
    "Nothing shrinks your w. The term ½ ‖w‖² has a gradient too.",
    change={"(w - pull @ X)": "(-pull @ X)"},
)
mistake(
    "train_digit_svm",
    "Your b shrinks as w does. The bias is not penalised.",
    change={"pull.sum()": "(pull.sum() - b)"},
)
mistake(
    "train_digit_svm",
    "Only samples on the boundary or the wrong side contribute to your update of w. All those "
    "inside the margin should.",
    change={"< 1)": "<= 0)"},
)
mistake(
    "train_digit_svm",
    "A sample whose margin is exactly 1 still contributes to your update of w. It is not in V.",
    change={"< 1)": "<= 1)"},
)
mistake(
    "train_digit_svm",
    "Your hinge term is a mean over the samples. It should be their sum.",
    change={"pull = C": "pull = C / len(y)"},
)
