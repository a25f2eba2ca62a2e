"""Writes the learner, and what all of its fits share."""

from geld.base.files import map_array
from geld.base.seeds import Seeds
from geld.base.vision.packing import Packed
from geld.core.prepared import Rows, load_extras
from geld.learners.choice import default_learner, restore_learner
from geld.learners.fine_tune.learner import FineTune
from geld.learners.storage import save_shared
from geld.learners.training import precompute
from geld.pipeline.job import running

with running(globals()) as job:
    values, features = job.params.learner, map_array(job.input.features)
    terms, embedded = load_extras(job.input.terms) if job.input.get("terms") else (None, ())
    if "settings" in values:
        learner = restore_learner(values["settings"])
    else:
        from geld.data.manifest import Manifest

        n_classes = Rows.load(job.input.rows).target.width
        kind = Manifest.load(job.input.manifest).kind
        learner = default_learner(kind, len(features), n_classes, mixed=bool(embedded))
    if isinstance(learner, FineTune):
        backbone = Packed.of(job.input.backbone)
        learner = learner.starting_from(backbone, job.resources.device, job.threads)
    arrays = precompute(learner, features, Seeds(**values["seeds"]), terms, embedded)
    save_shared(job.output[0], learner, arrays)
