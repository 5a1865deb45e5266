"""Known mistakes in chapter 6: Linear models for regression and classification."""

import numpy as np

from grader import mistake
from reference import ch06_linear_models as reference

mistake(
    "polynomial_design_matrix",
    "Your columns run from the highest power down. The constant column comes first.",
    change={"np.arange(degree + 1)": "np.arange(degree, -1, -1)"},
)
mistake(
    "polynomial_design_matrix",
    "The highest power is missing. How many powers are there from 0 up to and including degree?",
    change={"degree + 1": "degree"},
)
mistake(
    "polynomial_design_matrix",
    "The column of ones is missing. The powers start at 0.",
    change={"degree + 1": "1, degree + 1"},
)

mistake(
    "centred_design_matrix",
    "The bias column is missing. Column 0 is all ones, and the centres follow it.",
    change={"np.column_stack([np.ones(len(x)), columns])": "columns"},
)
mistake(
    "centred_design_matrix",
    "The column of ones is last. Here it comes first.",
    change={"[np.ones(len(x)), columns]": "[columns, np.ones(len(x))]"},
)
mistake(
    "centred_design_matrix",
    "Your Gaussian basis functions are too narrow. The exponent's denominator has a factor 2.",
    change={"-(a**2) / 2": "-(a**2)"},
)
mistake(
    "centred_design_matrix",
    "Your Gaussian treats the width as a variance. It is a standard deviation.",
    change={"-(a**2) / 2": "-(a**2) * width / 2"},
)
mistake(
    "centred_design_matrix",
    "Your sigmoids decrease as x increases. They should increase: check the sign in the exponent.",
    change={"_sigmoid(a)": "_sigmoid(-a)"},
)

mistake(
    "least_squares_weights",
    "You fit a bias of your own, so there is one weight too many. Use Phi unchanged.",
    change={"lstsq(Phi, y)": "lstsq(np.column_stack([np.ones(len(y)), Phi]), y)"},
)
mistake(
    "least_squares_weights",
    "Each weight is fitted as if its column were the only one. The columns are not orthogonal, so "
    "the normal equations must be solved together.",
    change={"np.linalg.lstsq(Phi, y)[0]": "y @ Phi / np.maximum(np.sum(Phi**2, axis=0), 1e-300)"},
)
mistake(
    "least_squares_weights",
    "These are the fitted values, one for each sample. Return the weights that produce them.",
    change={"return np": "return Phi @ np"},
)

mistake(
    "lms_batch_descent",
    "Your steps are half as long as they should be. Differentiating a square gives a factor 2.",
    change={"2 * rate": "rate"},
)
mistake(
    "lms_batch_descent",
    "Your gradient is a mean over the samples. In section 6.2.1 it is their sum.",
    change={"2 * rate": "2 * rate / len(y)"},
)
mistake(
    "lms_batch_descent",
    "Your steps increase the error. Check the sign of the update against the sign of the error.",
    change={"(Phi @ w - y)": "(y - Phi @ w)"},
)
mistake(
    "lms_batch_descent",
    "You start from zero. Start from the given weights.",
    change={"w = start": "w = np.zeros(len(start))"},
)


@mistake(
    "lms_batch_descent",
    "The weights change one at a time, so later ones see the new values of earlier ones. Compute "
    "the whole gradient before you change any.",
)
def one_weight_at_a_time(Phi, y, start, rate, steps):
    w = start.copy()
    for j in list(range(len(w))) * steps:
        w[j] -= 2 * rate * Phi[:, j] @ (Phi @ w - y)
    return w


mistake(
    "lms_stochastic_descent",
    "Every update uses all the samples, as the matrix form in the notes does. That is batch "
    "descent: here each update uses one row.",
    change={"(Phi[i] @ w - y[i]) * Phi[i]": "Phi.T @ (Phi @ w - y)"},
)
mistake(
    "lms_stochastic_descent",
    "Your steps are half as long as they should be. Differentiating a square gives a factor 2.",
    change={"2 * rate": "rate"},
)
mistake(
    "lms_stochastic_descent",
    "You make one pass from the first row to the last. Visit the rows that `order` lists.",
    change={"in order": "in range(len(y))"},
)
mistake(
    "lms_stochastic_descent",
    "Every error is measured at the starting weights. Each update should see the ones before it.",
    change={"Phi[i] @ w": "Phi[i] @ start"},
)
mistake(
    "lms_stochastic_descent",
    "You start from zero. Start from the given weights.",
    change={"w = start": "w = np.zeros(len(start))"},
)
mistake(
    "lms_stochastic_descent",
    "These are the weights after the first update, and the rest of `order` is never visited. Is "
    "your `return` inside the loop?",
    change={"    return w": "        return w"},
)


@mistake(
    "lms_stochastic_descent",
    "Your error is measured again after each weight changes. All the weights of one update share "
    "the error from before it.",
)
def error_for_each_weight(Phi, y, start, rate, order):
    w = start.astype(float)
    for i in order:
        for j in range(len(w)):
            w[j] -= 2 * rate * (Phi[i] @ w - y[i]) * Phi[i, j]
    return w


mistake(
    "regression_log_likelihood",
    "You use beta as the variance. It is the precision, so a larger beta means less noise.",
    change={"    errors = ": "    beta = 1 / beta\n    errors = "},
)
mistake(
    "regression_log_likelihood",
    "The term in ln 2π is missing. It does not depend on w, but it is part of the value.",
    change={"beta / (2 * np.pi)": "beta"},
)
mistake(
    "regression_log_likelihood",
    "The normalising terms are counted only once. They should be counted once per sample.",
    change={"len(y) * ": ""},
)
mistake(
    "regression_log_likelihood",
    "Your squared errors count twice as much as they should. A Gaussian's exponent has a factor ½.",
    change={"beta * np.sum": "2 * beta * np.sum"},
)

mistake(
    "ridge",
    "Your first weight is not penalised. Libraries often exclude the bias, but here every weight "
    "is penalised.",
    change={"np.eye(Phi.shape[1])": "np.diag(np.arange(Phi.shape[1]) > 0)"},
)
mistake(
    "ridge",
    "Your penalty is N times too strong, as if the squared errors were averaged. They are summed.",
    change={"lam *": "len(y) * lam *"},
)
mistake(
    "ridge",
    "Your penalty is doubled. Both terms have a factor 2 when they are differentiated.",
    change={"lam *": "2 * lam *"},
)
mistake(
    "ridge",
    "lam is added to every entry of ΦᵀΦ. It belongs on the diagonal only.",
    change={
        "lam * np.eye(Phi.shape[1])": "lam",
        "np.linalg.solve(Phi.T @ Phi + penalty, Phi.T @ y)": (
            "np.linalg.lstsq(Phi.T @ Phi + penalty, Phi.T @ y)[0]"
        ),
    },
)
mistake(
    "ridge",
    "Your penalty has lam squared. It is ‖w‖ that is squared, not lam.",
    change={"lam *": "lam**2 *"},
)


@mistake("ridge", "This is ordinary least squares: lam has no effect on your weights.")
def no_penalty(Phi, y, lam):
    return reference.least_squares_weights(Phi, y)


mistake(
    "map_regression",
    "Your posterior mode is the ridge solution with λ = alpha. The noise matters too: λ is a "
    "ratio of the two precisions.",
    change={"beta * cov @ Phi.T @ y": "ridge(Phi, y, alpha)"},
)
mistake(
    "map_regression",
    "Your posterior mode is the ridge solution with λ = beta/alpha. A more precise prior should "
    "shrink the weights more, not less.",
    change={"beta * cov @ Phi.T @ y": "ridge(Phi, y, beta / alpha)"},
)
mistake(
    "map_regression",
    "Your posterior mode has half the correct penalty, as the log posterior in the notes "
    "suggests. The data term and the prior term both have a factor ½.",
    change={"beta * cov @ Phi.T @ y": "ridge(Phi, y, alpha / beta / 2)"},
)
mistake(
    "map_regression",
    "Your posterior mode lacks a factor beta. Set the gradient of the log posterior to zero, and "
    "see what multiplies Φᵀy.",
    change={"beta * cov @": "cov @"},
)
mistake(
    "map_regression",
    "Your matrix is the precision of the posterior. The covariance is its inverse.",
    change={"@ y, cov": "@ y, np.linalg.inv(cov)"},
)

mistake(
    "logistic_loss_and_gradient",
    "This is the gradient of the log-likelihood, as in the notes. The loss is its negative.",
    change={"(_sigmoid(scores) - y)": "(y - _sigmoid(scores))"},
)
mistake(
    "logistic_loss_and_gradient",
    "Your loss and gradient are means over the samples. Both should be sums.",
    change={"losses.sum()), Phi.T": "losses.mean()), Phi.T / len(y)"},
)
mistake(
    "logistic_loss_and_gradient",
    "Your loss omits the samples of class 0. They contribute through ln(1 - p).",
    change={"losses.sum()": "losses @ y"},
)
mistake(
    "logistic_loss_and_gradient",
    "Your gradient has an extra factor p(1 - p). It cancels against the derivative of the "
    "logarithm.",
    change={"- y)": "- y) * _sigmoid(scores) * _sigmoid(-scores))", "Phi.T @ (": "Phi.T @ (("},
)


@mistake(
    "fit_logistic_regression",
    "Your weights minimise a penalty twice as strong. What is the gradient of (lam/2) ‖w‖²?",
)
def doubled_penalty(Phi, y, lam):
    return reference.fit_logistic_regression(Phi, y, 2 * lam)


@mistake(
    "fit_logistic_regression",
    "Your weights minimise the mean loss plus the penalty. E sums the loss over the samples.",
)
def mean_loss(Phi, y, lam):
    return reference.fit_logistic_regression(Phi, y, len(y) * lam)


@mistake(
    "fit_logistic_regression",
    "Your weights have the opposite signs. Here a large w·φ means class 1, unlike in homework 1.",
)
def classes_swapped(Phi, y, lam):
    return reference.fit_logistic_regression(Phi, 1 - y, lam)


mistake(
    "fit_logistic_regression",
    "This is only Newton's first step. Repeat it, with new probabilities, until the norm of the "
    "gradient is small.",
    change={"range(100)": "range(1)"},
)

mistake(
    "softmax_regression_loss",
    "Your softmax sums over the samples, as the first formula in the notes does. Each sample's "
    "probabilities must sum to 1 over the classes.",
    change={"_log_softmax(Phi @ W.T)": "_log_softmax(W @ Phi.T).T"},
)
mistake(
    "softmax_regression_loss",
    "Your loss sums -ln μ for every class. Only each sample's own class counts.",
    change={"one_hot * log_mu": "log_mu"},
)
mistake(
    "softmax_regression_loss",
    "Your loss and gradient are means over the samples. Both should be sums.",
    change={"one_hot * log_mu": "one_hot * log_mu / len(y)", ".T @ Phi": ".T @ Phi / len(y)"},
)
mistake(
    "softmax_regression_loss",
    "Your gradient has the wrong sign. It should point in the direction in which the loss "
    "increases.",
    change={"np.exp(log_mu) - one_hot": "one_hot - np.exp(log_mu)"},
)
mistake(
    "softmax_regression_loss",
    "The labels have no effect on your gradient. The loss also depends directly on the score of "
    "each sample's own class.",
    change={"np.exp(log_mu) - one_hot": "np.exp(log_mu)"},
)

mistake(
    "gda_parameters",
    "This covariance is divided by N-2. Maximum likelihood divides by N (section 6.3.2).",
    change={"/ len(X)": "/ (len(X) - 2)"},
)
mistake(
    "gda_parameters",
    "This covariance is divided by N-1. Maximum likelihood divides by N (section 6.3.2).",
    change={"/ len(X)": "/ (len(X) - 1)"},
)
mistake(
    "gda_parameters",
    "Your covariance is taken about the overall mean. Measure each sample from its own class mean.",
    change={"X - means[y]": "X - X.mean(axis=0)"},
)
mistake(
    "gda_parameters",
    "You give the two class covariances equal weight. The larger class should have more weight.",
    change={"@ residuals / len(X)": "/ np.bincount(y)[y] @ residuals / 2"},
)
mistake(
    "gda_parameters",
    "Your prior is that of class 0. prior1 is the fraction of samples in class 1.",
    change={"y.mean()": "1 - y.mean()"},
)

mistake(
    "gaussian_log_odds",
    "All your signs are reversed: this is ln(P0/P1), as in the notes' homework 1. Class 1 is in "
    "the numerator here.",
    change={"(P0 - P1) / 2, w, float(b)": "(P1 - P0) / 2, -w, float(-b)"},
)
mistake(
    "gaussian_log_odds",
    "Your Q is always 0, as the notes claim in homework 2. The squared terms cancel only when the "
    "covariances are equal.",
    change={"(P0 - P1) / 2": "0 * P0"},
)
mistake(
    "gaussian_log_odds",
    "Q has the wrong sign. Each density has a minus before its quadratic term, and that of "
    "class 0 is subtracted.",
    change={"(P0 - P1) / 2": "(P1 - P0) / 2"},
)
mistake(
    "gaussian_log_odds",
    "Your Q is doubled. The quadratic term of a log density has a factor ½.",
    change={"(P0 - P1) / 2": "P0 - P1"},
)
mistake(
    "gaussian_log_odds",
    "w has the wrong sign, as in the notes' homework 2. Moving towards the mean of class 1 should "
    "favour class 1.",
    change={"P1 @ mean1 - P0 @ mean0": "P0 @ mean0 - P1 @ mean1"},
)
mistake(
    "gaussian_log_odds",
    "The prior ratio is counted twice in b, as in the notes' homework 3. Bayes' rule uses it once.",
    change={"b = log_prior_odds": "b = 2 * log_prior_odds"},
)
mistake(
    "gaussian_log_odds",
    "The prior has no effect on your b. A posterior needs it as well as the density.",
    change={"b = log_prior_odds + ": "b = "},
)
mistake(
    "gaussian_log_odds",
    "The prior ratio in b is inverted. prior1 belongs to class 1.",
    change={"prior1 / (1 - prior1)": "(1 - prior1) / prior1"},
)
mistake(
    "gaussian_log_odds",
    "Your b omits the determinants. They cancel only when they are equal.",
    change={"(log_dets + ": "("},
)
mistake(
    "gaussian_log_odds",
    "You use only the diagonals of the covariances. The features may be correlated, as they are "
    "in homework 3.",
    change={
        "    P0, P1 =": "    cov0, cov1 = np.diag(np.diag(cov0)), np.diag(np.diag(cov1))\n"
        "    P0, P1 ="
    },
)

# The two naive Bayes exercises invite the same slips.
for name, scores in [
    ("bernoulli_naive_bayes", "log_prior + log_likelihoods"),
    ("categorical_naive_bayes", "scores"),
]:
    mistake(
        name,
        "The prior is missing. Multiply each likelihood by P(k).",
        change={"np.log(sizes / sizes.sum())": "0"},
    )
    mistake(
        name,
        "The prior is counted once for each feature, as in the notes' log-likelihood. "
        "It counts once for the whole sample.",
        change={"np.log(sizes / sizes.sum())": "X.shape[1] * np.log(sizes / sizes.sum())"},
    )
    mistake(
        name,
        "Your prior is smoothed too. Here alpha applies only to the conditionals.",
        change={"sizes / sizes.sum()": "sizes + alpha"},
    )
    mistake(
        name,
        "These are the joint probabilities p(x, k). Divide by p(x), so that each row sums to 1.",
        change={f"_log_softmax({scores})": scores},
    )
    mistake(
        name,
        "These are the likelihoods p(x|k), which is what dividing p(x, k) by P(k) gives in 6.1.2. "
        "A posterior divides by p(x).",
        change={f"_log_softmax({scores})": f"{scores} - log_prior"},
    )
    mistake(
        name,
        "You always add 1 to the counts. The amount of smoothing is the argument alpha.",
        change={"    sizes = ": "    alpha = 1\n    sizes = "},
    )

mistake(
    "bernoulli_naive_bayes",
    "Features that are 0 in the query are omitted. An absent feature is evidence too.",
    change={" + (1 - queries) @ np.log1p(-theta).T": ""},
)
mistake(
    "bernoulli_naive_bayes",
    "Your denominator adds alpha once. It should add alpha for each value that a feature can take.",
    change={"2 * alpha": "alpha"},
)

mistake(
    "categorical_naive_bayes",
    "You smooth over the values that occur in X. n_values also counts those that never do, such "
    'as the category "N" in homework 4.',
    change={"np.asarray(n_values)": "np.array([len(set(column)) for column in X.T])"},
)
mistake(
    "categorical_naive_bayes",
    "Your denominator adds alpha for each class. It should add alpha for each value of the "
    "feature.",
    change={"np.asarray(n_values)": "len(sizes)"},
)
mistake(
    "categorical_naive_bayes",
    "Only the numerators are smoothed, so a feature's probabilities sum to more than 1.",
    change={" + alpha * np.asarray(n_values)": ""},
)


@mistake(
    "categorical_naive_bayes",
    "You fit normal densities to the codes, as the notes do in homework 4. Codes have no order "
    "and no distance: count how often each occurs.",
)
def normal_densities(X, y, queries, n_values, alpha=1.0):
    classes = [X[y == k] for k in np.unique(y)]
    means = np.array([rows.mean(axis=0) for rows in classes])
    variances = np.array([rows.var(axis=0) for rows in classes]) + 1e-9
    terms = (queries[:, None] - means) ** 2 / variances + np.log(variances)
    scores = np.log(np.bincount(y)) - terms.sum(axis=2) / 2
    return np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))


mistake(
    "softmax_wine_classifier",
    "The queries are scaled by their own mean and standard deviation. They must use those of X, "
    "or a wine's class would depend on the other queries.",
    change={"(queries - mean) / sd": "(queries - queries.mean(0)) / (queries.std(0) + 1e-12)"},
)
mistake(
    "softmax_wine_classifier",
    "Your standard deviation divides by N-1. Here it divides by N.",
    change={"X.std(axis=0)": "X.std(axis=0, ddof=1)"},
)
mistake(
    "softmax_wine_classifier",
    "Your steps are N times too long. This update averages over the samples.",
    change={"rate / len(X)": "rate"},
)
mistake(
    "softmax_wine_classifier",
    "Your model has no bias. Each φ starts with a 1, added after the scaling.",
    change={"np.ones(len(X))": "np.zeros(len(X))"},
)
mistake(
    "softmax_wine_classifier",
    "The queries are not scaled. They need the same shift and scale as the training samples.",
    change={"(queries - mean) / sd": "queries"},
)
