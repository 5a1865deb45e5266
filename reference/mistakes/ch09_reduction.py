"""Known mistakes of chapter 9."""

from grader import mistake

mistake(
    "correlation_filter",
    "Your scores keep their signs. A strong negative correlation is as useful as a positive one.",
    change={"np.abs(target @ features)": "target @ features"},
)
mistake(
    "correlation_filter",
    "You choose the features with the lowest scores. The best have the highest.",
    change={"-scores": "scores"},
)
mistake(
    "correlation_filter",
    "Your scores are cosines of the uncentred columns. Subtract the means first.",
    change={"X - X.mean(axis=0), y - y.mean()": "X, y"},
)
mistake(
    "correlation_filter",
    "For a constant feature you divide 0 by 0. Its score must be 0.",
    change={"np.ptp(X, axis=0) > 0": "True"},
)

mistake(
    "explained_variance",
    "Your m is too small by 1. It is a number of components, not the index of the last one.",
    change={" + 1": ""},
)
mistake(
    "explained_variance",
    "Your ratios come from samples that are not centred. A covariance is taken about the mean.",
    change={"X - X.mean(axis=0)": "X"},
)
mistake(
    "explained_variance",
    "Your ratios are fractions of singular values. The variances are proportional to their "
    "squares.",
    change={"ratios = spectrum /": "spectrum = abs(spectrum) ** 0.5; ratios = spectrum /"},
)
mistake(
    "explained_variance",
    "Your ratios are in ascending order. The largest comes first.",
    change={"[::-1]": ""},
)

mistake(
    "pca_project",
    "Your variances are divided by N-1. This covariance divides by N.",
    change={"/ len(X)": "/ (len(X) - 1)"},
)
mistake(
    "pca_project",
    "You project the queries without centring them. Subtract the mean of X first.",
    change={"(queries - mean)": "queries"},
)
mistake(
    "pca_project",
    "You centre the queries on their own mean. Use the mean of X, which the components belong to.",
    change={"queries - mean": "queries - queries.mean(axis=0)"},
)
mistake(
    "pca_project",
    "You keep the smallest eigenvalues. Check the order in which your eigensolver returns them.",
    change={"-values": "values"},
)
mistake(
    "pca_project",
    "You take rows of the matrix of eigenvectors. The eigenvectors are its columns.",
    change={"vectors[:, order]": "vectors[order].T"},
)

mistake(
    "lda_subspace",
    "Your directions are eigenvectors of Sb alone. The scatter within the classes must count too.",
    change={"np.linalg.inv(np.linalg.cholesky(Sw))": "np.eye(len(Sw))"},
)
mistake(
    "lda_subspace",
    "Your Sb gives every class the same weight. Each term is weighted by its class's size.",
    change={"class_means[y] - X.mean(axis=0)": "class_means - X.mean(axis=0)"},
)
mistake(
    "lda_subspace",
    "Your overall mean is the unweighted average of the class means. Take the mean of all the "
    "samples.",
    change={"[y] - X.mean(axis=0)": "[y] - class_means.mean(axis=0)"},
)
mistake(
    "lda_subspace",
    "You treat Sw⁻¹ Sb as symmetric, and it is not. A solver for symmetric matrices reads only one "
    "triangle of it.",
    change={
        "whiten.T @ _largest_eigenpairs(whiten @ Sb @ whiten.T, m)": (
            "_largest_eigenpairs(np.linalg.solve(Sw, Sb), m)"
        )
    },
)

mistake(
    "classical_mds",
    "You centre the distances themselves. B is computed from their squares.",
    change={"D**2": "D"},
)
mistake(
    "classical_mds",
    "Your columns are scaled by the eigenvalues. Each needs the square root of its eigenvalue.",
    change={"np.sqrt(np.maximum(lambdas, 0))": "np.maximum(lambdas, 0)"},
)
mistake(
    "classical_mds",
    "Your embedding is too large by a factor of √2. Check the factor in front of H S H.",
    change={"-0.5 * H": "-H"},
)
mistake(
    "classical_mds",
    "You use the absolute value of a negative eigenvalue. Its column must be all zeros.",
    change={"np.maximum(lambdas, 0)": "np.abs(lambdas)"},
)

mistake(
    "centre_kernel_rows",
    "The term μ·μ is missing. It is the same for every entry.",
    change={" + K.mean()": ""},
)
mistake(
    "centre_kernel_rows",
    "You centre the queries on their own mean. μ is the mean of the training features, so two of "
    "the terms come from K.",
    change={"K.mean(axis=0) + K.mean()": "rows.mean(axis=0) + rows.mean()"},
)
mistake(
    "centre_kernel_rows",
    "You subtract the term μ·μ. Check its sign when you expand the product.",
    change={"+ K.mean()": "- K.mean()"},
)
mistake(
    "centre_kernel_rows",
    "Your term μ·φ(x_j) is a mean over the queries. μ is the mean of the training features, so "
    "this term comes from K.",
    change={"K.mean(axis=0)": "rows.mean(axis=0)"},
)

mistake(
    "kernel_pca_project",
    "Your kernel divides by sigma². The factor 2 is missing.",
    change={"2 * sigma**2": "sigma**2"},
)
mistake(
    "kernel_pca_project",
    "Coordinate j is too large by the factor √λ_j. Dividing by it gives the component length 1.",
    change={" / np.sqrt(lambdas)": ""},
)
mistake(
    "kernel_pca_project",
    "You divide coordinate j by λ_j. The divisor is its square root.",
    change={"np.sqrt(lambdas)": "lambdas"},
)
mistake(
    "kernel_pca_project",
    "You centre the training kernel but not the queries' kernel values. Both need it.",
    change={"centre_kernel_rows(K, rows)": "rows"},
)

mistake(
    "geodesic_distances",
    "Your edges are directed. An edge joins its two samples in both directions.",
    change={"joined | joined.T": "joined"},
)
mistake(
    "geodesic_distances",
    "You join two samples only when each is a neighbour of the other. One direction is enough.",
    change={"joined | joined.T": "joined & joined.T"},
)
mistake(
    "geodesic_distances",
    "You use k-1 neighbours, as happens when a sample counts as its own. Take k other samples.",
    change={"_nearest_others(X, k)": "_nearest_others(X, k - 1)"},
)
mistake(
    "geodesic_distances",
    "Your edges have squared lengths. A path sums the distances themselves.",
    change={"np.sqrt(_squared_distances(X, X))": "_squared_distances(X, X)"},
)
mistake(
    "geodesic_distances",
    "Samples that no path connects have an infinite distance in your answer. Mark them with -1.",
    change={"np.where(np.isinf(paths), -1.0, paths)": "paths"},
)

mistake(
    "isomap_embedding",
    "Your embedding preserves Euclidean distances, not geodesic ones. Use the path lengths.",
    change={"geodesic_distances(X, k)": "np.sqrt(_squared_distances(X, X))"},
)
mistake(
    "isomap_embedding",
    "You centre the path lengths themselves. Multidimensional scaling starts from their squares.",
    change={"D**2": "D"},
)
mistake(
    "isomap_embedding",
    "Your columns have length 1. Each is scaled by the square root of its eigenvalue.",
    change={" * np.sqrt(np.maximum(lambdas, 0))": ""},
)
mistake(
    "isomap_embedding",
    "Your edges have squared lengths. A path sums the distances themselves, and only its total is "
    "squared.",
    change={"np.sqrt(_squared_distances(X, X))": "_squared_distances(X, X)"},
)

mistake(
    "lle_weights",
    "You add reg itself to the diagonal of G. It must be multiplied by the trace of G.",
    change={"np.trace(G) * ": ""},
)
mistake(
    "lle_weights",
    "Your rows do not sum to 1. Rescale the solution so that it meets the constraint.",
    change={"w / w.sum()": "w"},
)
mistake(
    "lle_weights",
    "Your G contains inner products of the neighbours themselves. Subtract the sample x from them "
    "first.",
    change={" - X[i]": ""},
)
mistake(
    "lle_weights",
    "You regularise only when k > d. Here G' is always used.",
    change={"reg *": "(k > X.shape[1]) * reg *"},
)
mistake(
    "lle_weights",
    "Your W is transposed. The weights of sample i go in row i.",
    change={"W[i, neighbours]": "W[neighbours, i]"},
)

mistake(
    "lle_embedding",
    "You keep the constant eigenvector, which maps every sample to the same point. Skip it.",
    change={"1 : m + 1": ":m"},
)
mistake(
    "lle_embedding",
    "Your columns have length 1, so YᵀY = I. The constraint is (1/N) YᵀY = I.",
    change={" * np.sqrt(len(W))": ""},
)
mistake(
    "lle_embedding",
    "You use (I - W)(I - W)ᵀ. The transposed factor comes first.",
    change={"residual.T @ residual": "residual @ residual.T"},
)
mistake(
    "lle_embedding",
    "You keep the largest eigenvalues, which maximises the reconstruction error.",
    change={"1 : m + 1": "-m:"},
)

mistake(
    "laplacian_eigenmap",
    "You solve L v = λ v. The right side must contain D too.",
    change={"np.sqrt(degrees)[:, None]": "np.ones((len(W), 1))"},
)
mistake(
    "laplacian_eigenmap",
    "You return eigenvectors of the symmetric normalised Laplacian. They are √D v, not v.",
    change={"m + 1] / root": "m + 1]"},
)
mistake(
    "laplacian_eigenmap",
    "You keep the constant solution, which maps every sample to the same point. Skip it.",
    change={"1 : m + 1": ":m"},
)
mistake(
    "laplacian_eigenmap",
    "Your columns have length 1. They must be scaled so that Yᵀ D Y = I.",
    change={
        "return U[:, 1 : m + 1] / root": (
            "Y = U[:, 1 : m + 1] / root; return Y / np.linalg.norm(Y, axis=0)"
        )
    },
)
mistake(
    "laplacian_eigenmap",
    "You keep the largest λ, which separates connected samples. The smallest keep them close.",
    change={"1 : m + 1": "-m:"},
)

mistake(
    "tsne_affinities",
    "Your P sums to N. Divide by 2N, so that it sums to 1.",
    change={"(2 * n)": "2"},
)
mistake(
    "tsne_affinities",
    "Your exponent contains the distance. It needs the squared distance.",
    change={"-squared /": "-np.sqrt(squared) /"},
)
mistake(
    "tsne_affinities",
    "Your entropy is in natural logarithms, but your perplexity is in base 2. Use one base for "
    "both.",
    change={"np.log(perplexity)": "np.log2(perplexity)"},
)
mistake(
    "tsne_affinities",
    "Your P is C / N, which is not symmetric. Average C[i, j] and C[j, i].",
    change={"(C + C.T)": "(C + C)"},
)

mistake(
    "tsne_cost_and_gradient",
    "Your normaliser counts each point with itself. It sums over pairs a ≠ b only.",
    change={"np.fill_diagonal(t, 0)": "pass"},
)
mistake(
    "tsne_cost_and_gradient",
    "You normalise Q row by row. The whole matrix is divided by one sum over all pairs.",
    change={"t.sum()": "t.sum(axis=1, keepdims=True)"},
)
mistake(
    "tsne_cost_and_gradient",
    "Your gradient lacks the factor t_ij, which comes from the heavy-tailed kernel.",
    change={"(P - Q) * t": "P - Q"},
)
mistake(
    "tsne_cost_and_gradient",
    "Your gradient has the wrong sign. Return the gradient itself, not the descent direction.",
    change={"(P - Q)": "(Q - P)"},
)

mistake(
    "fisher_digit_map",
    "Your directions have length 1. Each must be scaled so that wᵀ Sw w = 1.",
    change={"@ basis @ directions": "@ basis @ (directions / np.linalg.norm(directions, axis=0))"},
)
mistake(
    "fisher_digit_map",
    "You centre the queries on their own mean. Use the mean of X.",
    change={"queries - origin": "queries - queries.mean(axis=0)"},
)
mistake(
    "fisher_digit_map",
    "You project the queries without centring them. Subtract the mean of X first.",
    change={"(queries - origin)": "queries"},
)
mistake(
    "fisher_digit_map",
    "Your embedding is too small by a factor of √N, as happens when Sw is a plain sum. Sw is "
    "divided by N.",
    change={"within.T @ within / len(X)": "within.T @ within"},
)
