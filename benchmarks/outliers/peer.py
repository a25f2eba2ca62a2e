"""cleanlab's `OutOfDistribution` in all its usual forms. It ranks rows, and gives no verdict."""

import numpy as np
from benchmarks.battery.peer import probabilities, vectors
from benchmarks.outliers.cases import STRANGERS, Case
from sklearn.neighbors import NearestNeighbors

from geld.base.arrays import Floats


def cleanlab_scores(case: Case) -> dict[str, Floats]:
    """A higher score is more of an outlier. The first is its default."""
    from cleanlab.outlier import OutOfDistribution

    features, scores = vectors(case.data), {}
    for count in (10, round(2 * STRANGERS * len(features))):  # The second reaches beyond a group.
        forms = {"cosine": {"k": count}}
        if case.data.kind == "table":  # A given search counts the row itself.
            forms["euclidean"] = {"knn": NearestNeighbors(n_neighbors=count + 1).fit(features)}
        for metric, settings in forms.items():
            finder = OutOfDistribution(settings)
            scores[f"{metric} {count}"] = finder.fit_score(features=features, verbose=False)
    probs = probabilities(case.data, case.labels, case.seed)
    labels = np.unique(case.labels, return_inverse=True)[1]
    for method in ("entropy", "least_confidence", "gen"):
        for adjusted in (True, False):
            finder = OutOfDistribution({"method": method, "adjust_pred_probs": adjusted})
            scores[method + adjusted * " adjusted"] = finder.fit_score(
                pred_probs=probs, labels=labels if adjusted else None, verbose=False
            )
    return {name: -values for name, values in scores.items()}
