"""Draws an experiment's figure."""

from geld.base.theme import save_figure, theme
from geld.paper.exhibits.study import Study
from geld.paper.figures.exhibits import make_figure
from geld.pipeline.job import running

with running(globals()) as job, theme():
    figure = make_figure(Study.restore(job.params.study, job.input))
    save_figure(figure, job.output, job.params.caption)
