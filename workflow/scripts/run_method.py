"""Writes the scores that a function of the user's gives."""

from geld.base.files import save_arrays
from geld.base.seeds import Seeds
from geld.core.ensemble import Means
from geld.core.prepared import Examples, Rows
from geld.paper.methods.own import OwnMethod, Run
from geld.pipeline.job import running
from geld.pipeline.training_job import timed

with running(globals()) as job:
    files, values = job.input, job.params.method
    method = OwnMethod(**values["settings"])
    method.load()  # Its imports do not count as its time.
    run = Run(
        Examples.load(files.features, files.labels),
        Rows.load(files.rows),
        Means.load(files.means),
        list(files.predictions),
        Seeds(**values["seeds"]).generator("baseline"),
    )
    with timed(job.output.seconds):
        record = method.run(run)
    save_arrays(job.output[0], record)
