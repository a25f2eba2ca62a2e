"""Writes the prepared data and the ground truth of a data set of the user's."""

import numpy as np

from geld.base.files import map_array
from geld.core.prepared import save_extras, save_features
from geld.data.backbones.embedding import Decoded
from geld.data.backbones.prose import Prose, Sentences
from geld.data.input_files import read_sets
from geld.data.settings import Score
from geld.paper.datasets.table import OwnTable
from geld.pipeline.job import running

with running(globals()) as job:
    source, files, output = job.params.data, job.input, job.output
    samples, _ = read_sets(Score(**source["reading"]), source["checksums"])
    decoded = Decoded.load(files.features, files.rest) if source["shards"] else None
    prose = Prose(**source["prose"]).with_texts([samples])
    sentences = Sentences.join(prose, map(map_array, files.sentences))
    rows, data, truth = OwnTable(**source["settings"]).prepare(samples, decoded, sentences)
    rows.save(output.rows)
    truth.save(output.truth)
    save_features(output.features, data.features)
    save_extras(output.terms, data)
    data.take(np.arange(0)).save(output.validation_features, output.validation_labels)
