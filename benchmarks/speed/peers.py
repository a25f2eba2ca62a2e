"""What a user would run in place of GELD, with the libraries' default settings.

As a script it takes a peer's name and the input's files. Each peer imports only what it needs, so
that the script's time is that of one written for the purpose.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

_IMAGE_SIZE = 98
"""The size at which GELD embeds small images. The model's own 224 would take five times as long."""


def _with_categories(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))


def _held_out(model: Any, X: Any, y: Any, method: str = "predict_proba") -> Any:
    from sklearn.model_selection import cross_val_predict

    return cross_val_predict(model, X, y, cv=5, method=method)


def cleanlab(_: Any, y: Any, probabilities: Any) -> Any:
    from cleanlab.filter import find_label_issues

    return find_label_issues(y, probabilities)


def boosting(X: Any, y: Any) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier

    return cleanlab(X, y, _held_out(HistGradientBoostingClassifier(), _with_categories(X), y))


def boosting_on_reference(X: Any, y: Any, reference: tuple[Any, Any]) -> Any:
    """One model is enough here, since it judges other rows than it has learnt."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    model = HistGradientBoostingClassifier().fit(_with_categories(reference[0]), reference[1])
    return cleanlab(X, y, model.predict_proba(_with_categories(X)))


def regression(X: Any, y: Any) -> Any:
    from sklearn.ensemble import HistGradientBoostingRegressor

    return _held_out(HistGradientBoostingRegressor(), X, y, "predict")


def tags(X: Any, y: Any) -> Any:
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier

    return _held_out(OneVsRestClassifier(LogisticRegression()), X, y)


def crowdlab(X: Any, y: Any) -> Any:
    from cleanlab import multiannotator
    from sklearn.ensemble import HistGradientBoostingClassifier

    majority = multiannotator.get_majority_vote_label(y, verbose=False)
    held_out = _held_out(HistGradientBoostingClassifier(), _with_categories(X), majority)
    return multiannotator.get_label_quality_multiannotator(y, held_out, verbose=False)


def logistic(X: Any, y: Any) -> Any:
    """On embeddings this penalty is both faster and more accurate than the default one."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import scale

    return cleanlab(X, y, _held_out(LogisticRegression(C=30 / len(y)), scale(X), y))


def sentence_encoder(X: Any, _: Any) -> Any:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", local_files_only=True)
    return model.encode(X["text"].tolist())


def text(X: Any, y: Any) -> Any:
    return logistic(sentence_encoder(X, y), y)


def images(paths: list[Path], y: Any) -> Any:
    import torch
    from PIL import Image
    from transformers import AutoModel

    network = AutoModel.from_pretrained("facebook/dinov2-small", local_files_only=True)
    resized = [Image.open(path).convert("RGB").resize((_IMAGE_SIZE,) * 2) for path in paths]
    pixels = (np.stack(resized) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    batches = torch.from_numpy(pixels).float().permute(0, 3, 1, 2).split(32)
    with torch.inference_mode():
        vectors = torch.cat([network(pixel_values=batch).pooler_output for batch in batches])
    return logistic(vectors.numpy(), y)


def _read(path: Path) -> Any:
    if path.is_dir():
        files = sorted(path.glob("*/*.png"))
        return files, np.array([int(file.parent.name) for file in files])
    if path.suffix == ".npy":
        return np.load(path)
    if path.suffix == ".npz":
        return tuple(np.load(path).values())
    table = pd.read_csv(path)
    labels = table.filter(regex="^(label$|tag_|vote_)")
    return table.drop(columns=labels.columns), labels.squeeze(axis=1)


if __name__ == "__main__":
    first, *others = (_read(Path(word)) for word in sys.argv[2:])
    globals()[sys.argv[1]](*first, *others)
