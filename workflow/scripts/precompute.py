"""Writes the learner, and what all of its fits share."""

from typing import TYPE_CHECKING

from geld.files import map_array
from geld.job import logged
from geld.learners.choice import restore_learner, suited_learner
from geld.learners.shared import save_shared
from geld.prepared import Rows
from geld.seeds import Seeds

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    values, features = snakemake.params.learner, map_array(snakemake.input.features)
    if "settings" in values:
        learner = restore_learner(values["settings"])
    else:
        from geld.results.ledger import Ledger

        n_classes = len(Rows.load(snakemake.input.rows).classes)
        learner = suited_learner(Ledger.load(snakemake.input.ledger).kind, features, n_classes)
    arrays = learner.precompute(features, Seeds(**values["seeds"]).generator("shared"))
    save_shared(snakemake.output[0], learner, arrays)
