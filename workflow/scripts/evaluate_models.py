"""Writes an experiment's table of how its fold models do."""

from geld.base.files import load_arrays, map_array
from geld.paper.evaluation.measures import MODEL_MEASURES, model_quality, over_trials
from geld.paper.evaluation.truth import Truth
from geld.paper.methods.geld import Geld
from geld.paper.tables import ExhibitTable, models_layout
from geld.pipeline.job import running

with running(globals()) as job:
    entries, files = job.params.entries, job.input
    results = [
        model_quality(
            Geld(**entry["method"]),
            load_arrays(record),
            map_array(labels),
            Truth.load(truth),
        )
        for entry, record, labels, truth in zip(
            entries, files.records, files.labels, files.truths, strict=True
        )
    ]
    summary = over_trials([entry["names"] for entry in entries], results, MODEL_MEASURES)
    titles = {entry["names"]["method"]: entry["titles"]["method"] for entry in entries}
    table = ExhibitTable(summary, models_layout(summary, titles))
    table.write(job.output.csv, job.output.md, job.output.tex)
