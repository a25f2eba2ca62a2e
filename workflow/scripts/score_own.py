"""Writes the scores and the summary of a user's input."""

from pathlib import Path

from geld.data.input_files import read_shown
from geld.data.settings import Score
from geld.learners.storage import load_shared
from geld.pipeline.job import running
from geld.reviewing.results.folder import mark_current
from geld.reviewing.results.judging import NEEDED, OF_REFERENCE
from geld.reviewing.results.scoring import write_scores
from geld.steps.stages import package_versions
from geld.steps.summary import method_facts

with running(globals()) as job:
    files, facts = job.input, job.params.facts
    learner = load_shared(files.shared)[0].dump() if files.get("shared") else job.params.learner
    settings = Score(**facts["config"])
    method = method_facts(
        learner["kind"] if learner else None,
        settings,
        facts["seeds"]["seed"],
        one_model=settings.probabilities is not None,
        backbone=files.get("backbone"),
        text_backbone=files.get("text_backbone"),
    )
    # The vectors of a backbone that is tuned tell which images are alike better than their pixels.
    tuned = method["learner"] == "fine_tune"
    features = str(Path(files.shared, "vectors.npy")) if tuned else files.features
    names = (*NEEDED, *OF_REFERENCE) if tuned else (*NEEDED, *OF_REFERENCE, "terms")
    write_scores(
        Path(job.output.summary).parent,
        {name: files[name] for name in names if files.get(name)} | {"features": features},
        read_shown(settings, job.params.checksums),
        facts | {"method": method, "learner": learner, "packages": package_versions()},
    )
    mark_current(Path(job.output.marker))
