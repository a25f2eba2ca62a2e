"""Writes a data set's test rows."""

from geld.base.settings import restore
from geld.paper.datasets import AnyDataset
from geld.pipeline.job import running

with running(globals()) as job:
    dataset = restore(AnyDataset, job.params.data["settings"])
    test = dataset.test_examples(list(job.input))
    test.save(job.output.features, job.output.labels)
