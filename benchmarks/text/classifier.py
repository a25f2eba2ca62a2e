"""The classifier that is trained on each cleaning, and whose probabilities cleanlab gets."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from benchmarks.embedding import sentence_vectors
from benchmarks.text.cases import Case
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from geld.base.arrays import Floats, Integers, Mask


@dataclass(frozen=True)
class Classifier:
    features: str
    model: Any
    train: Any
    probabilities: Floats
    """Out of sample, from the given labels."""
    encode: Any

    def accuracy(self, case: Case, labels: Integers, kept: Mask) -> float:
        """On the test set, in percent, after learning from the kept rows."""
        fitted = clone(self.model).fit(self.train[kept], labels[kept])
        return 100 * float(fitted.score(self.encode(tuple(case.test_texts)), case.test_labels))


def best_classifier(case: Case, seed: int) -> Classifier:
    """Logistic regression, on the features and at the penalty that fit the given labels best."""
    words = TfidfVectorizer(sublinear_tf=True, min_df=2).fit(case.texts)
    folds, tried = StratifiedKFold(5, shuffle=True, random_state=seed), []
    for name, encode in {"embeddings": _embedded, "TF-IDF": words.transform}.items():
        train = encode(tuple(case.texts))
        for strength in (1, 10):
            model = LogisticRegression(C=strength, max_iter=1000)
            found = cross_val_predict(model, train, case.labels, cv=folds, method="predict_proba")
            tried.append(Classifier(name, model, train, found, encode))
    return min(tried, key=lambda each: log_loss(case.labels, each.probabilities))


@cache
def _embedded(texts: tuple[str, ...]) -> Floats:
    return sentence_vectors(texts)
