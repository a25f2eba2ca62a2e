"""Writes one method's score table."""

from typing import TYPE_CHECKING

from geld.files import load_arrays, map_array
from geld.job import logged
from geld.methods import AnyMethod
from geld.prepared import Rows
from geld.scores import write_scores
from geld.settings import restore

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    labels = map_array(snakemake.input.labels)
    method = restore(AnyMethod, snakemake.params.method)
    scores = method.score(load_arrays(snakemake.input.record), labels)
    write_scores(snakemake.output[0], scores, Rows.load(snakemake.input.rows), labels)
