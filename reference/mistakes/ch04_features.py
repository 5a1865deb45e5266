"""Known mistakes in chapter 4: Feature selection and extraction."""

import numpy as np

from grader import mistake
from reference import ch04_features as reference

mistake(
    "point_to_set_distance",
    "You average the distances. The exercise averages their squares, so no root is needed.",
    change={"squares.mean()": "np.sqrt(squares).mean()"},
)
mistake(
    "point_to_set_distance",
    "You sum the squared distances, so the result grows with the size of the set. Average them.",
    change={"squares.mean()": "squares.sum()"},
)
mistake(
    "point_to_set_distance",
    "You average over the features as well as the rows. One squared distance is a sum over the "
    "features.",
    change={"np.sum(": "np.mean("},
)
mistake(
    "point_to_set_distance",
    "You divide by the number of features. The mean is over the rows of X: check your axes.",
    change={"axis=1": "axis=0"},
)
mistake(
    "point_to_set_distance",
    "You measure the distance to the mean of the set. The mean of the squared distances is "
    "larger, as it includes the spread of the set.",
    change={"(X - x)": "(X.mean(axis=0, keepdims=True) - x)"},
)

mistake(
    "within_class_distance",
    "Your mean is over N² pairs, which pairs each row with itself. There are N(N-1) pairs of "
    "different rows, and the variances in section 4.1.3 are the unbiased ones.",
    change={", ddof=1": ""},
)
mistake(
    "within_class_distance",
    "Your answer is half the correct one. Either each pair is added once but counted twice, or "
    "the factor 2 before the variances in section 4.1.3 is missing.",
    change={"2 * X": "X"},
)


@mistake(
    "within_class_distance",
    "You average the distances. The exercise averages their squares, so no root is needed.",
)
def averages_roots(X):
    return np.linalg.norm(X[:, None] - X, axis=2).sum() / (len(X) * (len(X) - 1))


@mistake(
    "within_class_distance",
    "You exclude every pair at distance 0. Only the pair of a row with itself is excluded: two "
    "equal rows still count.",
)
def skips_equal_rows(X):
    squares = ((X[:, None] - X) ** 2).sum(axis=2)
    return squares[squares > 0].mean()


mistake(
    "feature_separability",
    "Your variances are divided by the class size minus 1. Here they divide by the class size.",
    change={"X1.var(axis=0) + X2.var(axis=0)": "X1.var(axis=0, ddof=1) + X2.var(axis=0, ddof=1)"},
)
mistake(
    "feature_separability",
    "You add standard deviations where the formula has variances, so your score depends on the "
    "units of a feature.",
    change={"X1.var(axis=0) + X2.var(axis=0)": "X1.std(axis=0) + X2.std(axis=0)"},
)
mistake(
    "feature_separability",
    "The difference between your means is not squared (section 4.2.2).",
    change={"gap**2": "abs(gap)"},
)
mistake(
    "feature_separability",
    "You divide by the variance of both classes taken together, which includes the gap between "
    "them. Measure each class about its own mean.",
    change={"X1.var(axis=0) + X2.var(axis=0)": "np.vstack([X1, X2]).var(axis=0)"},
)
mistake(
    "feature_separability",
    "Each of your variances is taken over a whole class at once. Every feature needs its own.",
    change={"X1.var(axis=0) + X2.var(axis=0)": "X1.var() + X2.var()"},
)

mistake(
    "scatter_matrices",
    "Your class covariances are divided by N_i - 1, as np.cov does by default. Here they divide "
    "by N_i.",
    change={"/ len(R)": "/ (len(R) - 1)"},
)
mistake(
    "scatter_matrices",
    "Your Sw weights each class's sum of outer products. Section 4.1.3 weights its covariance, "
    "which is an average over its samples.",
    change={" / len(R)": ""},
)
mistake(
    "scatter_matrices",
    "Your Sw weights every class by the first prior, as a misprint in section 4.1.3 does. Each "
    "class has its own.",
    change={"np.tensordot(priors, covs, axes=1)": "priors[0] * covs.sum(axis=0)"},
)
mistake(
    "scatter_matrices",
    "Your overall mean is the unweighted sum of the class means, as in a misprint in section "
    "4.3.2. It needs the priors.",
    change={"priors @ means": "means.sum(axis=0)"},
)
mistake(
    "scatter_matrices",
    "Your overall mean m0 weights all classes equally. A class with a larger prior should have "
    "more weight.",
    change={"priors @ means": "means.mean(axis=0)"},
)
mistake(
    "scatter_matrices",
    "Your overall mean m0 is the mean of all the samples, which weights the classes by their "
    "sizes. The priors need not be proportional to the sizes.",
    change={"priors @ means": "np.vstack(classes).mean(axis=0)"},
)
mistake(
    "scatter_matrices",
    "The priors are missing from the sum for Sb. Each class's term is weighted, as in Sw.",
    change={"(offsets.T * priors)": "offsets.T"},
)
mistake(
    "scatter_matrices",
    "Every entry of your Sb is the same. For a 1-D array v, v @ v.T is one number, while the "
    "formula needs the (d, d) outer product.",
    change={"(offsets.T * priors) @ offsets": "0 * Sw + priors @ (offsets**2).sum(axis=1)"},
)
mistake(
    "scatter_matrices",
    "Your two matrices are in the wrong order. Sw comes first.",
    change={"return Sw, Sb": "return Sb, Sw"},
)


@mistake(
    "scatter_matrices",
    "You treat the classes as equally likely, as they are in the homework. Use the priors given.",
)
def equal_priors(classes, priors):
    return reference.scatter_matrices(classes, np.full(len(classes), 1 / len(classes)))


@mistake(
    "scatter_matrices",
    "You weight the classes by their sizes. Use the priors given, which need not be proportional "
    "to them.",
)
def priors_from_sizes(classes, priors):
    sizes = np.array([len(X) for X in classes])
    return reference.scatter_matrices(classes, sizes / sizes.sum())


mistake(
    "scatter_criteria",
    "You multiply Sw⁻¹ and Sb element-wise, as * does. The criteria need the matrix product.",
    change={"np.linalg.solve(Sw, Sb)": "np.linalg.inv(Sw) * Sb"},
)
mistake(
    "scatter_criteria",
    "You divide Sb by Sw element-wise. Sw⁻¹ is the matrix inverse.",
    change={"np.linalg.solve(Sw, Sb)": "Sb / Sw"},
)
mistake(
    "scatter_criteria",
    "Your J2 is tr(Sb) / tr(Sw). That identity is true for determinants, but not for traces.",
    change={"np.trace(ratio)": "np.trace(Sb) / np.trace(Sw)"},
)
mistake(
    "scatter_criteria",
    "Sw is not inverted in your criteria. More scatter within the classes should lower them.",
    change={"np.linalg.solve(Sw, Sb)": "Sw @ Sb"},
)
mistake(
    "scatter_criteria",
    "Your two criteria are in the wrong order. The determinant comes first.",
    change={"np.linalg.det(ratio)), float(np.trace": "np.trace(ratio)), float(np.linalg.det"},
)

SCORE = "np.linalg.solve(Sw[block], Sb[block]).trace()"
for search in ("best_feature_subset", "forward_feature_search"):
    mistake(
        search,
        "You invert the whole of Sw and then keep some rows and columns, so features outside the "
        "subset still affect its score. Extract the submatrices first.",
        change={SCORE: "(np.linalg.inv(Sw)[block] @ Sb[block]).trace()"},
    )
    mistake(
        search,
        "You form Sw⁻¹ Sb from all the features and then pick from its diagonal, so features "
        "outside the subset still affect its score. Extract the submatrices first.",
        change={SCORE: "np.linalg.solve(Sw, Sb)[block].trace()"},
    )
    mistake(
        search,
        "You take the features that score best on their own. Correlated features can be redundant "
        "or complementary, so they must be scored together.",
        change={SCORE: "sum(Sb[k, k] / Sw[k, k] for k in features)"},
    )
    mistake(
        search,
        "Your score is tr(Sb) / tr(Sw), which depends on the units of the features. It is not the "
        "same as tr(Sw⁻¹ Sb).",
        change={SCORE: "Sb[block].trace() / Sw[block].trace()"},
    )

mistake(
    "best_feature_subset",
    "You add the best next feature each time. That can miss features that are useful only "
    "together, so try every subset.",
    change={"subsets = map": "return forward_feature_search(Sw, Sb, m); subsets = map"},
)
mistake(
    "best_feature_subset",
    "You always return the last subset, regardless of the scores. Do you update the best score so "
    "far?",
    change={"max(subsets, key=lambda subset: _subset_score(Sw, Sb, subset))": "list(subsets)[-1]"},
)
mistake(
    "forward_feature_search",
    "You choose the right features, but sort them. Keep the order in which they were added.",
    change={"return chosen": "return sorted(chosen)"},
)

mistake(
    "kl_transform",
    "Your axes start from the smallest variance. np.linalg.eigh lists eigenvalues in ascending "
    "order, and the largest should come first.",
    change={"vectors[:, ::-1]": "vectors"},
)
mistake(
    "kl_transform",
    "You take the eigenvalues in the order in which np.linalg.eig returns them, which is not "
    "sorted. Sort the eigenvectors by them.",
    change={"eigh(": "eig(", "vectors[:, ::-1]": "vectors.real"},
)
mistake(
    "kl_transform",
    "You read the eigenvectors from the rows of the solver's matrix, as the homework program "
    "does. They are its columns.",
    change={"vectors[:, ::-1]": "vectors[::-1].T"},
)
mistake(
    "kl_transform",
    "Your basis is right, but Y projects x itself, as the formula in the notes does. Subtract the "
    "mean first.",
    change={"centred @ basis": "X @ basis"},
)
mistake(
    "kl_transform",
    "You never subtract the mean, so your first axis is biased towards it. The transform works on "
    "the spread about the mean (section 4.3.2).",
    change={"X - X.mean(axis=0)": "X"},
)
mistake(
    "kl_transform",
    "You keep the right axes, but in ascending order of variance. The largest comes first.",
    change={"vectors[:, ::-1][:, :m]": "vectors[:, -m:]"},
)
mistake(
    "kl_transform",
    "Your basis has its axes in rows. They belong in columns, so that its shape is (d, m).",
    change={"return basis,": "return basis.T,"},
)
mistake(
    "kl_transform",
    "You read the axes from the columns of the last matrix that np.linalg.svd returns. That "
    "matrix is transposed already, so they are its rows.",
    change={"vectors[:, ::-1]": "np.linalg.svd(centred)[2]"},
)

mistake(
    "kl_truncation_error",
    "Your covariance is divided by N-1, as np.cov does by default. A mean over N samples divides "
    "by N.",
    change={"/ len(X)": "/ (len(X) - 1)"},
)
mistake(
    "kl_truncation_error",
    "You add the squared errors of all the samples. The exercise asks for their mean.",
    change={" / len(X)": ""},
)
mistake(
    "kl_truncation_error",
    "You sum the variance that is kept. The error is the variance that is discarded.",
    change={"variances[m:]": "variances[:m]"},
)
mistake(
    "kl_truncation_error",
    "You drop the largest eigenvalues. The transform keeps those: check the order in which your "
    "solver lists them.",
    change={"[::-1]": ""},
)
mistake(
    "kl_truncation_error",
    "You drop m features, but m is the number that are kept.",
    change={"variances[m:]": "variances[::-1][:m]"},
)
mistake(
    "kl_truncation_error",
    "You average over the features as well as the samples. One squared error is a sum over the "
    "features.",
    change={".sum()": ".sum() / X.shape[1]"},
)
mistake(
    "kl_truncation_error",
    "You never subtract the mean, so your eigenvalues are not those of the covariance.",
    change={"X - X.mean(axis=0)": "X"},
)

mistake(
    "kl_reconstruct",
    "Your reconstructed queries lack the mean. It was subtracted before compression, so it must "
    "be added back.",
    change={"mean + codes": "codes"},
)
mistake(
    "kl_reconstruct",
    "You compress the queries without subtracting the mean, but still add it afterwards.",
    change={"(queries - mean)": "queries"},
)
mistake(
    "kl_reconstruct",
    "You centre the queries on their own mean. The mean, like the basis, comes from X alone.",
    change={"mean = X.mean(axis=0)": "mean = queries.mean(axis=0)"},
)
mistake(
    "kl_reconstruct",
    "You keep the axes of least variance. np.linalg.eigh lists eigenvalues in ascending order.",
    change={"vectors[:, ::-1]": "vectors"},
)
