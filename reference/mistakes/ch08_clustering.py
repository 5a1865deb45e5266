"""Known mistakes of chapter 8."""

from grader import mistake
from reference import ch08_clustering as reference

mistake(
    "standardise_features",
    "Your variance is divided by N-1, as printed in the notes. Here it is divided by N (8.1.2).",
    change={"X.std(axis=0)": "X.std(axis=0, ddof=1)"},
)
mistake(
    "standardise_features",
    "You divide by the variance. The divisor σ is its square root.",
    change={"X.std(axis=0)": "X.var(axis=0)"},
)
mistake(
    "standardise_features",
    "You use one mean and one σ for the whole array. Each feature has its own.",
    change={
        "X.mean(axis=0)": "X.mean()",
        "X.std(axis=0)": "X.std()",
        "np.ptp(X, axis=0)": "np.ptp(X)",
    },
)
mistake(
    "standardise_features",
    "You standardise each sample, across its features. A feature is a column of X: which axis "
    "do its mean and σ run along?",
    change={
        "X.mean(axis=0)": "X.mean(axis=1, keepdims=True)",
        "X.std(axis=0)": "X.std(axis=1, keepdims=True)",
        "np.ptp(X, axis=0)": "np.ptp(X, axis=1, keepdims=True)",
    },
)
mistake(
    "standardise_features",
    "A constant feature has σ = 0, and you divide by it. That feature must become zeros.",
    change={"np.where(np.ptp(X, axis=0) > 0, sigma, np.inf)": "sigma"},
)
mistake(
    "standardise_features",
    "Your σ is the square root of the sum of the squared deviations. The variance is their mean.",
    change={"X.std(axis=0)": "np.linalg.norm(centred, axis=0)"},
)
mistake(
    "standardise_features",
    "Every feature becomes zeros, as if it were constant. If you sum the deviations before "
    "squaring, as printed in the notes, they cancel. Square each one first (8.1.2).",
    change={
        "X.std(axis=0)": "np.sqrt(centred.sum(axis=0) ** 2 / len(X))",
        "np.ptp(X, axis=0) > 0": "sigma > 1e-9",
    },
)

mistake(
    "min_max_scale",
    "You use the minimum and maximum of the whole array. Each feature has its own.",
    change={"np.ptp(X, axis=0)": "np.ptp(X)", "X.min(axis=0)": "X.min()"},
)
mistake(
    "min_max_scale",
    "Your result always ranges from 0 to 1. It must range from low to high.",
    change={"low + (high - low) * shares": "shares"},
)
mistake(
    "min_max_scale",
    "Your features start at low but end at low + high. How wide is the interval?",
    change={"(high - low)": "high"},
)
mistake(
    "min_max_scale",
    "A constant feature has a range of 0, and you divide by it. That feature must become low.",
    change={"np.where(span > 0, span, np.inf)": "span"},
)
mistake(
    "min_max_scale",
    "A constant feature becomes 0. It must become low.",
    change={"low + (high - low) * shares": "(low + (high - low) * shares) * (span > 0)"},
)
mistake(
    "min_max_scale",
    "You divide by a feature's largest value. After the shift, the divisor is its range.",
    change={"span > 0, span,": "span > 0, X.max(axis=0),"},
)

mistake(
    "unit_length_samples",
    "You scale the columns to length 1. The samples are the rows.",
    change={"axis=1": "axis=0"},
)
mistake(
    "unit_length_samples",
    "You divide by the sum of the absolute values. The length is the Euclidean one.",
    change={"norm(X,": "norm(X, 1,"},
)
mistake(
    "unit_length_samples",
    "You divide by the squared length. The square root is missing.",
    change={"> 0, lengths,": "> 0, lengths**2,"},
)
mistake(
    "unit_length_samples",
    "A sample of all zeros has length 0, and you divide by it. That sample must stay as it is.",
    change={"np.where(lengths > 0, lengths, np.inf)": "lengths"},
)

mistake(
    "cosine_and_correlation",
    "Your correlation equals your cosine. Subtract each vector's own mean first.",
    change={"cosine(a - a.mean(), b - b.mean())": "cosine(a, b)"},
)
mistake(
    "cosine_and_correlation",
    "Your first value is 1 minus the cosine, which is a distance. Return the similarity.",
    change={"return cosine(a, b)": "return 1 - cosine(a, b)"},
)
mistake(
    "cosine_and_correlation",
    "Your covariance has a in both factors, as printed in the notes. The second must use b "
    "(8.1.3).",
    change={"cosine(a - a.mean(), b - b.mean())": "float(a.std() / b.std())"},
)
mistake(
    "cosine_and_correlation",
    "Your correlation is too large by d/(d-1). The covariance and the standard deviations must use "
    "the same divisor, and numpy's defaults for them differ.",
    change={"b - b.mean())": "b - b.mean()) * len(a) / (len(a) - 1)"},
)
mistake(
    "cosine_and_correlation",
    "You divide by the squared lengths. The square roots are missing.",
    change={"np.linalg.norm(u) * np.linalg.norm(v)": "(u @ u) * (v @ v)"},
)
mistake(
    "cosine_and_correlation",
    "Your cosine is divided by the squared lengths. The square roots are missing.",
    change={"return cosine(a, b)": "return a @ b / (a @ a) / (b @ b)"},
)

mistake(
    "minkowski_distances",
    "You return the sum of the p-th powers. Its p-th root is missing.",
    change={" ** (1 / p)": ""},
)
mistake(
    "minkowski_distances",
    "Your differences keep their signs, so they can cancel. Take their absolute values.",
    change={"np.abs(A[:, None] - B)": "(A[:, None] - B)"},
)
mistake(
    "minkowski_distances",
    "You take a square root whatever p is. The root must match the power.",
    change={"(1 / p)": "0.5"},
)
mistake(
    "minkowski_distances",
    "For p = inf the formula cannot be evaluated directly. Use its limit.",
    change={"p == np.inf": "False"},
)
mistake(
    "minkowski_distances",
    "You return the Euclidean distance whatever p is.",
    change={"p == np.inf": "False", "gaps**p": "gaps**2", "(1 / p)": "0.5"},
)

mistake(
    "kmeans_step",
    "Your new centres are truncated to integers. A copy of an integer array has an integer dtype.",
    change={"centers.astype(float)": "centers.copy()"},
)
mistake(
    "kmeans_step",
    "The centre of an empty cluster goes to the origin. It must stay where it is.",
    change={"centers.astype(float)": "np.zeros(centers.shape)"},
)
mistake(
    "kmeans_step",
    "You take the mean of an empty cluster, which is nan. Its centre must stay where it is.",
    change={
        "np.unique(labels)": "range(len(centers))",
        "X[labels == k].mean(axis=0)": "X[labels == k].sum(axis=0) / np.sum(labels == k)",
    },
)
mistake(
    "kmeans_step",
    "Your clusters are indexed from 1, as in the notes. Here they are indexed from 0.",
    change={"return labels,": "return labels + 1,"},
)
mistake(
    "kmeans_step",
    "Your labels refer to the updated centres. Return those assigned before the update.",
    change={"return labels,": "return _squared_distances(X, new_centers).argmin(axis=1),"},
)
mistake(
    "kmeans_step",
    "You choose the nearest centre by Manhattan distance. k-means uses the Euclidean one.",
    change={"_squared_distances(X, centers)": "np.abs(X[:, None] - centers).sum(axis=2)"},
)
mistake(
    "kmeans_step",
    "All coordinates of a new centre are equal: you average over the features as well as the "
    "samples. Each feature has its own mean.",
    change={".mean(axis=0)": ".mean()"},
)

mistake(
    "is_kmeans_result",
    "You reject a sample that is equally near to two means. Only a strictly nearer mean counts.",
    change={"own <= distances.min(axis=1)": "(distances <= own[:, None]).sum(axis=1) == 1"},
)
mistake(
    "is_kmeans_result",
    "You assign a sample on a boundary to the cluster with the lower index. It may belong to "
    "either.",
    change={"own <= distances.min(axis=1)": "distances.argmin(axis=1) == labels"},
)
mistake(
    "is_kmeans_result",
    "Your results are those of the Manhattan distance. k-means uses the Euclidean distance.",
    change={
        "_squared_distances(X, _cluster_means(X, labels))": (
            "np.abs(X[:, None] - _cluster_means(X, labels)).sum(axis=2)"
        )
    },
)
mistake(
    "is_kmeans_result",
    "Your results are those of clusters centred on their medians. k-means uses their means.",
    change={"[X[labels == k].mean(axis=0)": "[np.median(X[labels == k], axis=0)"},
)
mistake(
    "is_kmeans_result",
    "You accept partitions in which some samples are nearer to another cluster's mean. One such "
    "sample is enough to reject the partition.",
    change={"np.all(": "np.any("},
)
mistake(
    "is_kmeans_result",
    "Your results depend only on the first sample. Accept only after every sample is checked.",
    change={"own <= distances.min(axis=1)": "own[0] <= distances[0].min()"},
)

mistake(
    "kmeans_plus_plus",
    "Your probabilities are proportional to the distance. k-means++ uses its square.",
    change={"_squared_distances(": "_distances("},
)
mistake(
    "kmeans_plus_plus",
    "You measure from the newest centre only. Use the nearest of all the centres chosen so far.",
    change={"X[chosen]": "X[chosen[-1:]]"},
)
mistake(
    "kmeans_plus_plus",
    "You sum the squared distances to all the centres. Only the nearest centre counts.",
    change={".min(axis=1)": ".sum(axis=1)"},
)
mistake(
    "kmeans_plus_plus",
    "A draw of 0 selects a sample of probability 0. The cumulative sum must be strictly greater "
    "than the draw.",
    change={'"right"': '"left"'},
)

mistake(
    "kmeans_loop",
    "You stop after one step. Continue until no centre moves.",
    change={"range(max_steps)": "range(1)"},
)
mistake(
    "kmeans_loop",
    "Your sse sums distances. It must sum their squares.",
    change={"squared.min(axis=1).sum()": "np.sqrt(squared.min(axis=1)).sum()"},
)
mistake(
    "kmeans_loop",
    "Your sse is the mean of the squared distances. It must be their sum.",
    change={"squared.min(axis=1).sum()": "squared.min(axis=1).mean()"},
)
mistake(
    "kmeans_loop",
    "At the step limit, your labels are those from before the last update. Assign the samples to "
    "the final centres.",
    change={
        "centres = kmeans_step(X, centres)[1]": "labels, centres = kmeans_step(X, centres)",
        "squared.argmin(axis=1)": "labels",
        "squared.min(axis=1)": "squared[np.arange(len(X)), labels]",
    },
)
mistake(
    "kmeans_loop",
    "You continue beyond max_steps. Stop there, even if the centres still move.",
    change={"range(max_steps)": "range(1000)"},
)
mistake(
    "kmeans_loop",
    "The centre of an empty cluster goes to the origin. It must stay where it is.",
    change={"centers.astype(float)": "np.zeros(centers.shape)"},
)
mistake(
    "kmeans_loop",
    "Your centres are truncated to integers. A copy of an integer array has an integer dtype.",
    change={"centers.astype(float)": "centers.copy()"},
)

mistake(
    "pair_counting_indices",
    "You count each sample as a pair with itself, and every other pair twice. A pair is two "
    "different samples.",
    change={"np.triu_indices(len(labels), k=1)": "np.indices((len(labels), len(labels)))"},
)
mistake(
    "pair_counting_indices",
    "You count each sample as a pair with itself. A pair is two different samples.",
    change={"k=1": "k=0"},
)
mistake(
    "pair_counting_indices",
    "Your Rand index is the fraction of samples whose two labels are equal. Cluster numbers are "
    "arbitrary, so compare pairs of samples.",
    change={"np.mean(found == true)": "np.mean(labels == truth)"},
)
mistake(
    "pair_counting_indices",
    "Your Rand index omits d. A pair that both partitions separate is an agreement too.",
    change={"found == true": "found & true"},
)

mistake(
    "davies_bouldin_and_dunn",
    "Your spread is the root of the mean squared distance. It must be the mean distance.",
    change={
        "np.bincount(labels, radii) / np.bincount(labels)": (
            "np.sqrt(np.bincount(labels, radii**2) / np.bincount(labels))"
        )
    },
)
mistake(
    "davies_bouldin_and_dunn",
    "Your Davies-Bouldin index is the largest of all ratios. Average each cluster's largest ratio.",
    change={"worst.mean()": "worst.max()"},
)
mistake(
    "davies_bouldin_and_dunn",
    "Your Dunn index uses distances between cluster means. Its numerator is the minimum distance "
    "between two samples of different clusters.",
    change={"distances[~together].min()": "apart.min()"},
)
mistake(
    "davies_bouldin_and_dunn",
    "You compare each cluster only with those after it. Its maximum ratio is over all the others.",
    change={
        "((spreads[:, None] + spreads) / apart)": "np.triu((spreads[:, None] + spreads) / apart)"
    },
)

mistake(
    "silhouette_values",
    "Your a counts the sample's distance to itself. Average over the other samples of its cluster.",
    change={"np.maximum(companions, 1)": "sizes[labels]"},
)
mistake(
    "silhouette_values",
    "Your b averages over all the samples outside the cluster. Take the nearest cluster only.",
    change={
        "np.where(member, np.inf, sums / sizes).min(axis=1)": (
            "(sums * ~member).sum(axis=1) / (len(X) - sizes[labels])"
        )
    },
)
mistake(
    "silhouette_values",
    "You return 1 for a sample that is the only member of its cluster. Its value must be 0.",
    change={"b), 0.0)": "b), 1.0)"},
)
mistake(
    "silhouette_values",
    "You average squared distances. The silhouette uses the distances themselves.",
    change={"_distances(X, X)": "_squared_distances(X, X)"},
)
mistake(
    "silhouette_values",
    "Your b is the distance to the nearest sample of another cluster. Average over each cluster "
    "first, and then take the minimum.",
    change={"member, np.inf, sums / sizes": "labels[:, None] == labels, np.inf, _distances(X, X)"},
)

mistake(
    "dbscan_labels",
    "Your core samples need one neighbour too many. A sample is its own neighbour, and exactly "
    "min_samples is enough.",
    change={">= min_samples": "> min_samples"},
)
mistake(
    "dbscan_labels",
    "You exclude samples at a distance of exactly eps. They are neighbours too.",
    change={"<= eps": "< eps"},
)
mistake(
    "dbscan_labels",
    "Your clusters expand through non-core samples. Those join a cluster, but do not add their "
    "own neighbours to it.",
    change={"frontier & core": "frontier"},
)
mistake(
    "dbscan_labels",
    "Every sample that is not core is noise in your answer. One with a core neighbour joins that "
    "neighbour's cluster.",
    change={"return labels": "return np.where(core, labels, -1)"},
)
mistake(
    "dbscan_labels",
    "You compare the squared distance with eps. The limit is on the distance itself.",
    change={"_distances(X, X)": "_squared_distances(X, X)"},
)

mistake(
    "agglomerative_merges",
    "Your average linkage gives the two parts of a merged cluster equal weight. The mean is over "
    "all pairs of samples, so the larger part has more weight.",
    change={", weights=sizes[[i, j]]": ""},
)
mistake(
    "agglomerative_merges",
    "Single and complete linkage are swapped. Single linkage takes the minimum distance.",
    change={
        '"single"': '"complete" ',
        'elif linkage == "complete"': 'elif linkage == "single"',
    },
)
mistake(
    "agglomerative_merges",
    "A merged cluster keeps the index of one of its parts. Merge t creates the new cluster N + t.",
    change={"names[i], sizes[i] = name,": "sizes[i] ="},
)
mistake(
    "agglomerative_merges",
    "You use single linkage whichever one is asked for.",
    change={'linkage == "single"': "True"},
)
mistake(
    "agglomerative_merges",
    "Your merged clusters are numbered from N + 1. The first merge has t = 0.",
    change={"range(n, 2 * n - 1)": "range(n + 1, 2 * n)"},
)

mistake(
    "mixture_e_step",
    "The weights have no effect on your answer. Each density is multiplied by its weight.",
    change={"np.log(weights) - 0.5": "-0.5"},
)
mistake(
    "mixture_e_step",
    "Your R is right, but the log-likelihood lacks the factor (2π)^d. It cancels in R only.",
    change={"2 * np.pi * covs": "covs"},
)
mistake(
    "mixture_e_step",
    "Your log-likelihood is the mean over the samples. It must be their sum.",
    change={"log_p.sum()": "log_p.mean()"},
)
mistake(
    "mixture_e_step",
    "For a distant sample all your densities underflow to 0. Use their logarithms, and subtract "
    "the largest before you exponentiate.",
    change={
        "np.logaddexp.reduce(log_joint, axis=1, keepdims=True)": (
            "np.log(np.exp(log_joint).sum(axis=1, keepdims=True))"
        ),
        "np.exp(log_joint - log_p)": "np.exp(log_joint) / np.exp(log_p)",
    },
)
mistake(
    "mixture_e_step",
    "Your exponent contains the covariance itself. It needs the inverse.",
    change={"np.linalg.inv(covs)": "covs"},
)
mistake(
    "mixture_e_step",
    "Your R is right, but your density has 2π only once. It has one such factor for each of the d "
    "features.",
    change={"slogdet(2 * np.pi * covs).logabsdet": "slogdet(covs).logabsdet + np.log(2 * np.pi)"},
)
mistake(
    "mixture_e_step",
    "Your R is right, but the log-likelihood lacks the maximum that you subtracted from each "
    "sample's logarithms. Add it back.",
    change={"log_p.sum()": "log_p.sum() - log_joint.max(axis=1).sum()"},
)

mistake(
    "mixture_m_step",
    "Your covariances are divided by N. Each is divided by its own component's N_k.",
    change={"scatters / counts[:, None, None]": "scatters / len(X)"},
)
mistake(
    "mixture_m_step",
    "The responsibilities are squared in your covariances, as happens when both factors are "
    "weighted. Weight each product once.",
    change={'kij", R,': 'kij", R**2,'},
)
mistake(
    "mixture_m_step",
    "Your weights are the N_k themselves. They must sum to 1.",
    change={"counts / len(X)": "counts"},
)


@mistake(
    "fit_gaussian_mixture",
    "Your history lacks its last entry: the log-likelihood of the final mixture.",
)
def history_ends_early(X, start_means, steps, extra_var):
    *fit, history = reference.fit_gaussian_mixture(X, start_means, steps, extra_var)
    return *fit, history[:-1]


mistake(
    "fit_gaussian_mixture",
    "Your history lacks its first entry: the log-likelihood before any step.",
    change={"[at_start]": "[]"},
)
mistake(
    "fit_gaussian_mixture",
    "You add extra_var to every entry of a covariance. It belongs on the diagonal only.",
    change={"extra_var * np.eye(d)": "extra_var"},
)
mistake(
    "fit_gaussian_mixture",
    "extra_var has no effect on your answer. Add it after every M step.",
    change={"extra_var * np.eye(d)": "0"},
)
mistake(
    "fit_gaussian_mixture",
    "Your covariances are taken about the means from before the step. Use the new means.",
    change={
        "weights, means, covs = mixture_m_step(X, R)": (
            "old = means; weights, means, covs = mixture_m_step(X, R)"
        ),
        "covs + extra_var": "covs + np.einsum('ki,kj->kij', means - old, means - old) + extra_var",
    },
)
mistake(
    "fit_gaussian_mixture",
    "The last entry of your history repeats the one before it. The final mixture needs an E step "
    "of its own.",
    change={"np.array(history)": "np.array([*history[:-1], history[-2]])"},
)
