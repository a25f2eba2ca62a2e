"""Writes the given labels, and the truth about them."""

from geld.base.files import save_array
from geld.base.seeds import Seeds
from geld.base.settings import restore
from geld.core.prepared import Rows
from geld.paper.evaluation.truth import Truth
from geld.paper.noise import AnyNoise
from geld.pipeline.job import running

with running(globals()) as job:
    noise = job.params.noise
    labels, truth = restore(AnyNoise, noise["settings"]).inject(
        Truth.load(job.input.clean),
        Rows.load(job.input.rows).target.width,
        Seeds(**noise["seeds"]).generator("noise"),
        list(job.input.files),
    )
    save_array(job.output.labels, labels)
    truth.save(job.output.truth)
