"""The work that is timed inside a process. Each call has its own, so its peak memory is too."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from benchmarks.speed.usage import peak_bytes

from geld.base.files import load_arrays
from geld.core.targets.classification.target import ClassificationTarget

_WARM_UP_ROWS = 1000


def _cpu() -> float:
    workers = psutil.Process().children(recursive=True)
    return time.process_time() + sum(sum(each.cpu_times()[:2]) for each in workers)


def _timed(work: Callable[[], Any], runs: int = 1) -> tuple[tuple[float, float], Any]:
    """Wall and CPU seconds of the median run, and the result."""
    times = []
    for _ in range(runs):
        wall, cpu = time.perf_counter(), _cpu()
        result = work()
        times.append((time.perf_counter() - wall, _cpu() - cpu))
    return statistics.median_low(times), result


def ours(path: str, runs: int, learner: str | None) -> dict[str, Any]:
    import geld

    X, y = load_arrays(path).values()
    geld.score(X[:_WARM_UP_ROWS], y[:_WARM_UP_ROWS], learner="linear", repeats=1)
    seconds, scores = _timed(lambda: geld.score(X, y, learner=learner), runs)
    return {"seconds": seconds, "flagged": scores["flagged"].tolist()}


def refit_in_python(path: str, count: int) -> list[float]:
    """Wall seconds of a first call, and of one that agrees with it on the start of its audit."""
    import geld

    X, y = load_arrays(path).values()
    geld.score(X[:_WARM_UP_ROWS], y[:_WARM_UP_ROWS], learner="linear", repeats=1)
    first, scores = _timed(lambda: geld.score(X, y))
    rows = scores.nsmallest(count, "audit_order").set_index("id")
    verified = rows["suggested_label"].where(rows["flagged"], rows["label"]).to_dict()
    return [first[0], _timed(lambda: geld.score(X, y, verified=verified))[0][0]]


def refit_in_review(folder: str) -> float:
    """Wall seconds of the first fit that `geld review` makes, to the decisions of that run."""
    from geld.reviewing.decisions.gathering import gather_as_scored
    from geld.reviewing.results.opening import Results
    from geld.reviewing.session.learning import Learning

    results = Results.open(Path(folder))
    record = gather_as_scored(results.folder, results.catalogue, results.summary).record
    learning = Learning(results)

    def learn() -> None:
        learning.request(1, record.settled)
        learning.wait()

    seconds = _timed(learn)[0][0]
    assert learning.ranking.edition, learning.failure
    return seconds


def peer(path: str, runs: int) -> dict[str, Any]:
    """Each of its two steps counts with the faster of threads and processes."""
    from cleanlab.filter import find_label_issues
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    X, y = load_arrays(path).values()

    def predict(jobs: int, rows: int = len(y)) -> Any:
        model = LogisticRegression(C=30 / rows, max_iter=1000)
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        return cross_val_predict(
            model, X[:rows], y[:rows], cv=folds, method="predict_proba", n_jobs=jobs
        )

    def fastest(step: Callable[[int | None], Any], *choices: int | None) -> tuple[Any, Any]:
        tried = [_timed(lambda jobs=jobs: step(jobs), runs) for jobs in choices]
        return min(tried, key=lambda each: each[0])

    predict(-1, _WARM_UP_ROWS)
    fits, probs = fastest(predict, 1, -1)
    search, flagged = fastest(lambda jobs: find_label_issues(y, probs, n_jobs=jobs), 1, None)
    return {"seconds": np.add(fits, search).tolist(), "flagged": flagged.tolist()}


def fit(path: str) -> float:
    """CPU seconds of one `linear` fold's fit and predictions, on one thread as in its job."""
    from threadpoolctl import threadpool_limits

    from geld.base.seeds import Seeds
    from geld.core.prepared import Examples, Rows
    from geld.learners.base import TrainingSet
    from geld.learners.ridge.linear import Linear
    from geld.learners.training import split, train_fold, with_shared

    X, y = load_arrays(path).values()
    learner, seeds = Linear(), Seeds(0)
    with threadpool_limits(1):
        task = TrainingSet(
            Examples(X, y), np.arange(len(y)), ClassificationTarget.numbered(int(y.max()) + 1)
        )
        task = with_shared(task, learner, learner.precompute(X, seeds.generator("shared")))
        folds = split(Rows(task.rows, task.target), y, 6, seeds, 1)
        return _timed(lambda: train_fold(learner, task, folds, seeds, 1, 1), 7)[0][1]


def aggregation(rows: str, files: list[str]) -> None:
    from geld.core.predictions import aggregate
    from geld.core.prepared import Rows

    aggregate(files, Rows.load(rows)).means()


def decomposition(n_rows: int, n_classes: int, seed: int) -> float:
    """The bytes that it takes for each row and class, with a model's single-precision array."""
    import geld

    rng = np.random.default_rng(seed)

    def model(rows: int) -> Any:
        values = rng.random((rows, n_classes), dtype=np.float32)
        values /= values.sum(axis=1, keepdims=True)
        return values

    geld.decompose([model(2)], [0, 1])
    before = psutil.Process().memory_info().rss
    geld.decompose((model(n_rows) for _ in range(3)), rng.integers(n_classes, size=n_rows))
    return float(peak_bytes() - before) / (n_rows * n_classes)


def growth(name: str, n_rows: int, seed: int) -> list[float]:
    """Wall and CPU seconds, and the gigabytes beyond those of the libraries."""
    from benchmarks.speed.growth import WORK

    for module in (
        "geld.api.run.scoring",
        "sklearn.tree",
        "sklearn.feature_extraction.text",
        "scipy.stats",
    ):
        import_module(module)
    before = psutil.Process().memory_info().rss
    seconds, _ = _timed(WORK[name][1](n_rows, np.random.default_rng(seed)))
    return [*seconds, (peak_bytes() - before) / 1e9]


def embedding(backbone: str, paths: list[str]) -> dict[str, Any]:
    """Batches take turns between the job's code and the bare network, on a job's one thread."""
    start = time.perf_counter()
    from threadpoolctl import threadpool_limits

    from geld.data.backbones.embedding import BATCH, embed_images
    from geld.data.backbones.runners import image_runner
    from geld.data.readers.images import ImageRef

    job = image_runner(Path(backbone), "cpu", 1)
    start_up = time.perf_counter() - start
    import torch
    from transformers import AutoModel

    torch.set_num_threads(1)
    network = AutoModel.from_pretrained(backbone).eval()
    pixels = torch.randn(BATCH, 3, job.image_size, job.image_size)
    seconds = np.zeros((2, 2))
    with torch.inference_mode(), threadpool_limits(1, "blas"):
        embed_images(list(map(ImageRef, paths[:4])), job.image_size, job.embed)
        network(pixel_values=pixels[:4])
        for first in range(0, len(paths), BATCH):
            refs = list(map(ImageRef, paths[first : first + BATCH]))
            seconds[0] += _timed(lambda r=refs: embed_images(r, job.image_size, job.embed))[0]
            seconds[1] += _timed(lambda r=refs: network(pixel_values=pixels[: len(r)]))[0]
    return {"ours": seconds[0].tolist(), "bare": seconds[1].tolist(), "start_up": start_up}


if __name__ == "__main__":
    calls = (
        ours,
        refit_in_python,
        refit_in_review,
        peer,
        fit,
        aggregation,
        decomposition,
        growth,
        embedding,
    )
    call = {each.__name__: each for each in calls}[sys.argv[1]]
    print(json.dumps(call(*json.loads(sys.argv[2]))))
