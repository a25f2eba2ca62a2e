"""Three rules for flagging rows, which all get the predictions of the same fold models."""

from benchmarks.measures import Answer, calibration_error
from benchmarks.peer import cleanlab_answer
from benchmarks.registry import Rows
from benchmarks.runs import Run


def compare_rules(run: Run) -> Rows:
    """Disagreement flags each row whose prediction is not its label, and sorts by `geld`."""
    scores, wrong = run.scores(), run.data.wrong
    ours, labels = Answer.of(scores), run.evidence.labels
    changed = scores["best_label"].to_numpy() != run.data.labels
    yield {
        "method": "GELD",
        **ours.measures(wrong),
        "Calibration error": calibration_error(wrong, ours.suspicion),
        "Changed": 100 * changed.mean(),
        "Changed rows that were wrong": 100 * wrong[changed].mean() if changed.any() else None,
        "Wrong": 100 * wrong.mean(),
        "noise_rate": 100 * scores.attrs["noise_rate"],
    }
    disagreement = Answer(run.probabilities.argmax(axis=1) != labels, scores["geld"].to_numpy())
    yield {"method": "disagreement", **disagreement.measures(wrong)}
    yield {"method": "cleanlab", **cleanlab_answer(labels, run.probabilities).measures(wrong)}
