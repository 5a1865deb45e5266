"""Known mistakes in chapter 2: Bayes decisions."""

import numpy as np

from grader import mistake
from reference import ch02_bayes as reference

mistake(
    "bayes_posterior",
    "Your posterior is still the joint probability p(x|i) P(i), so it does not sum to 1. "
    "What does Bayes' rule divide by?",
    change={"joint / evidence,": "joint,"},
)
mistake(
    "bayes_posterior",
    "The priors have no effect on your answer. Each likelihood is weighted by the prior of its "
    "class (section 2.1.1).",
    change={"likelihoods * priors": "likelihoods"},
)
mistake(
    "bayes_posterior",
    "Your evidence is the unweighted sum of the likelihoods. In total probability, each one is "
    "weighted by its prior.",
    change={"joint.sum()": "likelihoods.sum()"},
)
mistake(
    "bayes_posterior",
    "Your evidence averages over the classes. Total probability sums the terms: the priors "
    "already do the weighting.",
    change={"joint.sum()": "joint.mean()"},
)
mistake(
    "bayes_posterior",
    "Your posterior is near 0 when the likelihoods are very small. A small constant in the "
    "denominator does that, and none is needed, as p(x) > 0.",
    change={"joint / evidence,": "joint / (evidence + 1e-12),"},
)

mistake(
    "likelihood_ratio_rule",
    "Your threshold is inverted. The rarer class 0 is, the higher the ratio must be to choose it "
    "(section 2.1.1).",
    change={"priors[1] / priors[0]": "priors[0] / priors[1]"},
)
mistake(
    "likelihood_ratio_rule",
    "Your likelihood ratio is inverted. Class 0 belongs in its numerator.",
    change={"likelihoods[0] / likelihoods[1]": "likelihoods[1] / likelihoods[0]"},
)
mistake(
    "likelihood_ratio_rule",
    "A ratio equal to the threshold gives you class 0. Only a ratio strictly above it should.",
    change={"ratio > threshold": "ratio >= threshold"},
)
mistake(
    "likelihood_ratio_rule",
    "Your decisions are swapped. A large ratio is evidence for class 0.",
    change={"0 if ratio > threshold else 1": "int(ratio > threshold)"},
)
mistake(
    "likelihood_ratio_rule",
    "You number the classes 1 and 2, as the notes do. In this course they are 0 and 1.",
    change={"0 if ratio > threshold else 1": "1 if ratio > threshold else 2"},
)
mistake(
    "likelihood_ratio_rule",
    "Your decision follows the larger likelihood, regardless of the priors. What should the ratio "
    "be compared with?",
    change={"ratio > threshold": "ratio > 1"},
)

mistake(
    "min_risk_decision",
    "You read the loss matrix transposed. Its row is the true class and its column is the "
    "decision, so each risk sums over a column.",
    change={"joint @ loss": "loss @ joint"},
)
mistake(
    "min_risk_decision",
    "You choose the most probable class, regardless of the losses. That is best only under the "
    "0-1 loss (section 2.1.2).",
    change={"joint @ loss": "-joint"},
)
mistake(
    "min_risk_decision",
    "The priors have no effect on your decision. Each loss is weighted by both the likelihood and "
    "the prior of the true class.",
    change={"likelihoods * priors": "likelihoods"},
)
mistake(
    "min_risk_decision",
    "You choose the class of greatest risk. A risk is a cost, unlike a posterior.",
    change={"argmin": "argmax"},
)
mistake(
    "min_risk_decision",
    "Your risks omit the diagonal of the loss. A correct decision can have a cost or a reward too.",
    change={"joint @ loss": "joint @ (loss - np.diag(np.diag(loss)))"},
)
mistake(
    "min_risk_decision",
    "You number the classes from 1, as the notes do. In this course they are indexed from 0.",
    change={"int(np.argmin(risks))": "int(np.argmin(risks)) + 1"},
)
mistake(
    "min_risk_decision",
    "You weight each risk by the prior of the class decided. Every loss takes the prior of the "
    "true class.",
    change={"joint @ loss": "likelihoods @ loss * priors"},
)

mistake(
    "gaussian_mle",
    "This covariance is divided by N-1, as np.cov does by default. Maximum likelihood divides by "
    "N (section 2.3.1).",
    change={"/ len(X)": "/ (len(X) - 1)"},
)
mistake(
    "gaussian_mle",
    "This is the scatter matrix, which grows with the number of samples. A covariance is an "
    "average over them.",
    change={" / len(X)": ""},
)
mistake(
    "gaussian_mle",
    "Your matrix averages x xᵀ about the origin. A covariance measures the spread about the mean.",
    change={"X - mean": "X"},
)
mistake(
    "gaussian_mle",
    "Your covariance has the variances on its diagonal, but zeros elsewhere. Entry [j, k] says "
    "how features j and k vary together.",
    change={"centred.T @ centred / len(X)": "np.diag(X.var(axis=0))"},
)
mistake(
    "gaussian_mle",
    "Your covariance has a row for each sample, where it needs one for each feature. The notes "
    "write a sample as a column, but here it is a row of X.",
    change={"centred.T @ centred": "centred @ centred.T"},
)
mistake(
    "gaussian_mle",
    "You treat the columns of X as the samples. Here each row is a sample, so the mean has one "
    "entry for each column.",
    change={"mean = X.mean(axis=0)": "X = X.T; mean = X.mean(axis=0)"},
)
mistake(
    "gaussian_mle",
    "Your mean is a column of shape (d, 1), as in the notes. Return a 1-D array, of shape (d,).",
    change={"return mean,": "return mean[:, None],"},
)
mistake(
    "gaussian_mle",
    "For integer samples your mean is truncated to integers. An array with the dtype of X can "
    "store only integers.",
    change={"X.mean(axis=0)": "X.mean(axis=0).astype(X.dtype)"},
)

mistake(
    "running_mean_cov",
    "Your update takes n as the count with the new sample. n is the count before it, so there are "
    "n + 1 afterwards.",
    change={"step = x - mean": "step, n = x - mean, n - 1"},
)
mistake(
    "running_mean_cov",
    "Your covariance ignores that the mean has moved. The earlier samples were measured from the "
    "old mean, and lie further from the new one (section 2.3.2).",
    change={"np.outer(step, step) / (n + 1)": "np.outer(x - new_mean, x - new_mean) / n"},
)
mistake(
    "running_mean_cov",
    "Your covariance is the spread about the old mean. It should be about the new mean, which "
    "lies closer to x.",
    change={"np.outer(step, step) / (n + 1)": "np.outer(step, step) / n"},
)
mistake(
    "running_mean_cov",
    "You add one number to every entry of the covariance. For 1-D arrays x @ x.T is an inner "
    "product, while x xᵀ in the formula is a (d, d) outer product.",
    change={"np.outer(step, step)": "step @ step"},
)
mistake(
    "running_mean_cov",
    "You add the same row to every row of the covariance. For 1-D arrays x * x.T is element-wise, "
    "while x xᵀ in the formula is a (d, d) outer product.",
    change={"np.outer(step, step)": "step * step"},
)


@mistake(
    "running_mean_cov",
    "Your covariance has the new mean in the term n mean meanᵀ. That term needs the old mean: is "
    "it overwritten too early?",
)
def overwrites_the_mean(mean, cov, n, x):
    mean = (n * mean + x) / (n + 1)
    square = np.outer(mean, mean)
    return mean, (n * cov + n * square + np.outer(x, x)) / (n + 1) - square


mistake(
    "bayesian_mean_posterior",
    "The prior mean has no effect on your theta_N. The notes leave θ0 out of the second term by "
    "mistake (section 2.3.4).",
    change={"var * theta0": "var"},
)
mistake(
    "bayesian_mean_posterior",
    "You square var and var0, but they are variances already: σ² and σ0² of the notes.",
    change={"divisor = len": "var, var0 = var**2, var0**2; divisor = len"},
)
mistake(
    "bayesian_mean_posterior",
    "The two variances are swapped. var is the variance of a sample, and var0 is the variance of "
    "the prior.",
    change={"divisor = len": "var, var0 = var0, var; divisor = len"},
)
mistake(
    "bayesian_mean_posterior",
    "Your second number is a standard deviation. Return the variance.",
    change={"var0 * var / divisor": "(var0 * var / divisor) ** 0.5"},
)
mistake(
    "bayesian_mean_posterior",
    "Your second number is the precision 1/σ_N². Return the variance, which decreases with more "
    "samples.",
    change={"var0 * var / divisor": "divisor / (var0 * var)"},
)
mistake(
    "bayesian_mean_posterior",
    "With no samples your theta_N is NaN, because an empty array has no mean. Which quantity "
    "equals N times the mean?",
    change={"samples.sum()": "(samples.sum() if len(samples) else np.nan)"},
)

mistake(
    "gaussian_log_density",
    "Your log density is -inf far from the mean, where p(x) underflows to 0 before its logarithm "
    "is taken. Work with logarithms from the start.",
    change={"return -0.5": "return np.log(np.exp(-0.5", "np.pi))": "np.pi))))"},
)
mistake(
    "gaussian_log_density",
    "You return the density itself. The exercise asks for its natural logarithm.",
    change={"return -0.5": "return np.exp(-0.5", "np.pi))": "np.pi)))"},
)
mistake(
    "gaussian_log_density",
    "Your term in 2π is right for one feature only. Each of the d features contributes one such "
    "term.",
    change={"len(mean) * ": ""},
)
mistake(
    "gaussian_log_density",
    "Your term in 2π grows with the number of samples. d is the number of features.",
    change={"len(mean)": "len(X)"},
)
mistake(
    "gaussian_log_density",
    "Your distance multiplies by the covariance instead of its inverse. A larger variance should "
    "give the same deviation a smaller distance.",
    change={"np.linalg.solve(cov, offsets.T).T": "(offsets @ cov)"},
)
mistake(
    "gaussian_log_density",
    "Your term ln det(cov) lacks its factor ½. The density divides by the square root of the "
    "determinant.",
    change={"+ log_det": "+ 2 * log_det"},
)
mistake(
    "gaussian_log_density",
    "You invert the covariance element-wise, as 1 / cov and cov ** -1 do. The formula needs the "
    "matrix inverse.",
    change={"np.linalg.solve(cov, offsets.T).T": "(offsets @ (1 / cov))"},
)

mistake(
    "quadratic_discriminants",
    "The priors have no effect on your scores. Which term contains them?",
    change={"np.log(priors) ": ""},
)
mistake(
    "quadratic_discriminants",
    "You add the priors themselves. The other terms are logarithms, so this one must be too.",
    change={"np.log(priors)": "priors"},
)
mistake(
    "quadratic_discriminants",
    "Your scores lack the determinant term. It cancels only when the classes share a covariance "
    "(section 2.2.2).",
    change={" - 0.5 * log_dets": ""},
)
mistake(
    "quadratic_discriminants",
    "Your scores keep the term -(d/2) ln 2π. It changes no decision, and this exercise leaves it "
    "out.",
    change={"0.5 * distances": "0.5 * (distances + X.shape[1] * np.log(2 * np.pi))"},
)
mistake(
    "quadratic_discriminants",
    "Your distances multiply by each covariance instead of its inverse. A larger variance should "
    "give the same deviation a smaller distance.",
    change={"np.linalg.inv(covs)": "covs"},
)
mistake(
    "quadratic_discriminants",
    "Your determinant term lacks its factor ½. A density divides by the square root of the "
    "determinant.",
    change={"0.5 * log_dets": "log_dets"},
)

mistake(
    "linear_boundary",
    "The priors have no effect on your boundary. Which term contains them?",
    change={"np.log(prior1 / (1 - prior1))": "0"},
)
mistake(
    "linear_boundary",
    "Your priors move the boundary in the wrong direction. The region of the more probable class "
    "should grow.",
    change={"prior1 / (1 - prior1)": "(1 - prior1) / prior1"},
)
mistake(
    "linear_boundary",
    "Your priors come from the class sizes. Use prior1, regardless of the sizes.",
    change={"prior1 / (1 - prior1)": "len(X1) / len(X2)"},
)
mistake(
    "linear_boundary",
    "Your shared covariance is divided by N1 + N2 - 2. Maximum likelihood divides by N1 + N2, and "
    "with unequal priors that moves the boundary.",
    change={"/ len(residuals)": "/ (len(residuals) - 2)"},
)
mistake(
    "linear_boundary",
    "Your shared covariance is a scatter that was never divided by N1 + N2. With unequal priors "
    "its scale moves the boundary.",
    change={" / len(residuals)": ""},
)
mistake(
    "linear_boundary",
    "You average the two covariances equally. In the shared covariance every sample counts once, "
    "so the larger class has more weight.",
    change={
        "residuals.T @ residuals / len(residuals)": (
            "(gaussian_mle(X1)[1] + gaussian_mle(X2)[1]) / 2"
        )
    },
)
mistake(
    "linear_boundary",
    "Your covariance comes from the first class alone. That suits the homework, whose classes "
    "have the same covariance, but in general both must be pooled.",
    change={"np.vstack([X1 - m1, X2 - m2])": "X1 - m1"},
)
mistake(
    "linear_boundary",
    "Your covariances are not pooled: w comes from the first class's covariance alone, and b from "
    "each class's own. Both need the one shared covariance.",
    change={
        "np.vstack([X1 - m1, X2 - m2])": "X1 - m1",
        "w @ (m1 + m2) / 2": (
            "(m1 @ np.linalg.solve(shared, m1) - m2 @ np.linalg.solve(gaussian_mle(X2)[1], m2)) / 2"
        ),
    },
)
mistake(
    "linear_boundary",
    "Your covariance is measured about the mean of all samples, so it includes the gap between "
    "the classes. Measure each class about its own mean.",
    change={"[X1 - m1, X2 - m2])": "[X1, X2]) - np.vstack([X1, X2]).mean(axis=0)"},
)
mistake(
    "linear_boundary",
    "The covariance has no effect on your boundary. w points along m1 - m2 only when the "
    "covariance is a multiple of the identity (section 2.2.2).",
    change={"np.linalg.solve(shared, m1 - m2)": "m1 - m2"},
)


@mistake(
    "linear_boundary",
    "Your boundary is in the correct position, but its sides are swapped. w·x + b must be "
    "positive for the first class.",
)
def swaps_the_sides(X1, X2, prior1=0.5):
    w, b = reference.linear_boundary(X1, X2, prior1)
    return -w, -b


mistake(
    "linear_boundary",
    "Your w points towards the second class. Check the order of the means in their difference.",
    change={"m1 - m2": "m2 - m1"},
)
mistake(
    "gaussian_naive_bayes",
    "Your classes all have the same prior. A class with more training samples should have a "
    "larger prior.",
    change={"np.log(np.bincount(y)) ": ""},
)
mistake(
    "gaussian_naive_bayes",
    "Your variances are divided by N_i - 1. Maximum likelihood divides by N_i (section 2.3.1).",
    change={"members.var(axis=0)": "members.var(axis=0, ddof=1)"},
)
mistake(
    "gaussian_naive_bayes",
    "Your densities lack the factor 1/√(2π v). It does not cancel, because each class has its own "
    "variances.",
    change={" + np.log(variances)": ""},
)
mistake(
    "gaussian_naive_bayes",
    "You use standard deviations where the formula has variances.",
    change={"members.var(axis=0)": "members.std(axis=0)"},
)
mistake(
    "gaussian_naive_bayes",
    "extra_var has no effect on your answer. It belongs in every variance, and prevents division "
    "by 0 for a constant feature.",
    change={" + extra_var": ""},
)
mistake(
    "gaussian_naive_bayes",
    "Your prior counts once for every feature. It enters the product only once.",
    change={"np.log(np.bincount(y))": "X.shape[1] * np.log(np.bincount(y))"},
)
mistake(
    "gaussian_naive_bayes",
    "For an unusual query every class underflows to 0, and you get 0/0. Work with logarithms: "
    "what can be subtracted from a whole row of them without changing its posteriors?",
    change={" - scores.max(axis=1, keepdims=True)": ""},
)
