"""Writes the tables that check the theory on its examples."""

from geld.paper.theory.summaries import summarise
from geld.pipeline.job import running

with running(globals()) as job:
    params = job.params
    for name, table in summarise(params.scaling, params.seed, params.trials).items():
        table.write(*job.output[name])
