"""Made-up data for each task, with known wrong labels."""

import numpy as np
import pandas as pd

TAGS = np.array(["calm", "dark", "loud", "warm"])
CLASSES = np.array(["ant", "bee", "cat"])


def measurements(n_rows=300, seed=0):
    """Every 20th is ten times too large, and every 20th from the 10th is a far row's."""
    rng = np.random.default_rng(seed)
    features = pd.DataFrame(rng.uniform(-1, 1, (n_rows, 3)), columns=["a", "b", "c"])
    true = (50 + 20 * features["a"] + 5 * features["b"] + rng.normal(0, 1, n_rows)).round(1)
    given = true.to_numpy(copy=True)
    given[::20] = (given[::20] * 10).round()
    given[10::20] = np.where(given[10::20] > 50, 32.5, 67.5)
    return features, given, true.to_numpy()


def tagged(n_rows=400, seed=0):
    """Marks for `TAGS`, of which one is flipped in every 10th row."""
    rng = np.random.default_rng(seed)
    true = rng.random((n_rows, len(TAGS))) < 0.4
    features = pd.DataFrame(4 * true + rng.normal(0, 0.6, true.shape), columns=list("abcd"))
    given, rows = true.copy(), np.arange(0, n_rows, 10)
    given[rows, rows // 10 % len(TAGS)] ^= True
    return features, given, true


def as_lists(marks):
    return [TAGS[row].tolist() for row in marks]


def voted(n_rows=450, skills=(0.95, 0.8, 0.6, 0.4), seed=0):
    """A column for each annotator, who sees half of the rows. Every row has a vote."""
    rng = np.random.default_rng(seed)
    true = np.arange(n_rows) % 3
    features = pd.DataFrame(3 * np.eye(3)[true] + rng.normal(size=(n_rows, 3)), columns=list("abc"))
    shape = (n_rows, len(skills))
    votes = (true[:, None] + (rng.random(shape) > skills) * rng.integers(1, 3, shape)) % 3
    seen = rng.random(shape) < 0.4
    seen[np.arange(n_rows), rng.integers(len(skills), size=n_rows)] = True
    names = [f"vote_{number}" for number in range(len(skills))]
    return features, pd.DataFrame(CLASSES[votes], columns=names).where(seen), CLASSES[true]
