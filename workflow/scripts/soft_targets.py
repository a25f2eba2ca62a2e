"""Writes the targets of a further round."""

from typing import TYPE_CHECKING

from geld.estimate import soft_targets
from geld.files import save_array
from geld.job import logged
from geld.prepared import Rows
from geld.rounds import load_evidence

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    files = snakemake.input
    evidence = load_evidence(files.labels, files.means, Rows.load(files.rows))
    save_array(snakemake.output[0], soft_targets(evidence))
