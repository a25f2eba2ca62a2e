"""Writes the learner, and what all of its fits share."""

from geld.base.files import map_array
from geld.base.seeds import Seeds
from geld.core.prepared import Examples, Rows, load_extras
from geld.learners.choice import restore_learner
from geld.learners.storage import save_shared
from geld.learners.training import precompute
from geld.pipeline.job import running
from geld.steps.learner import default_for, with_backbone

with running(globals()) as job:
    values, files, features = job.params.learner, job.input, map_array(job.input.features)
    terms, embedded = load_extras(files.terms)[:2] if files.get("terms") else (None, ())
    if "settings" in values:
        learner = restore_learner(values["settings"])
    else:
        from geld.data.manifest import Manifest

        data = Examples(features, map_array(files.labels), terms, embedded)
        kind, target = Manifest.load(files.manifest).kind, Rows.load(files.rows).target
        learner = default_for(kind, data, target)
    learner = with_backbone(learner, files.get("backbone"), job.resources.device, job.threads)
    arrays = precompute(learner, features, Seeds(**values["seeds"]), terms, embedded)
    save_shared(job.output[0], learner, arrays)
