"""Writes the prepared data of a user's input or of a data set."""

from pathlib import Path

import numpy as np

from geld.base.files import map_array, save_array
from geld.base.limits import check_disk
from geld.base.settings import restore
from geld.core.prepared import save_extras, save_features
from geld.data.backbones.embedding import Decoded
from geld.data.backbones.prose import Prose, Sentences
from geld.data.given_models import GivenModel
from geld.data.input_files import image_facts, read_sets
from geld.data.preparation import prepare
from geld.data.probabilities import Probabilities
from geld.data.settings import Score
from geld.paper.datasets import AnyDataset
from geld.paper.evaluation.truth import Truth
from geld.pipeline.job import running

with running(globals()) as job:
    source, files, output = job.params.data, job.input, job.output
    if "reading" in source:
        settings = Score(**source["reading"])
        decoded = Decoded.load(files.features, files.rest) if source["shards"] else None
        samples, trusted = read_sets(settings, source["checksums"])
        prose = Prose(**source["prose"]).with_texts([*filter(None, (samples, trusted))])
        sentences = Sentences.join(prose, map(map_array, files.get("sentences", ())))
        path, keeps = settings.probabilities, source["keeps"]
        given = (
            [GivenModel(str(path), Probabilities.read(path, settings.encoding))] if path else None
        )
        parts = (settings.folds, decoded, sentences)
        prepared = prepare(samples, trusted, *parts, given=given, as_reference=keeps)
        prepared.manifest.source |= image_facts(samples)
        del samples, trusted, prose, sentences, parts, given
        rows, n_files = prepared.rows, job.resources.predictions_files
        check_disk(Path(output.rows).parent, len(rows.ids), rows.target.width, n_files)
        validation = prepared.data.take(np.arange(0))
        save_array(output.labels, prepared.data.labels)
        save_extras(output.terms, prepared.data)
        prepared.manifest.save(output.manifest)
        if prepared.means is not None:
            prepared.means.save(output.means)
        if prepared.encoding is not None:
            from geld.base.objects import save_object

            save_object(output.encoding, prepared.encoding)
    else:
        dataset = restore(AnyDataset, source["settings"])
        chosen = dataset.select(list(files))
        prepared = prepare(chosen.samples(), None, 2, group_copies=dataset.group_copies)
        validation, untouched = chosen.validation, np.zeros(len(chosen.train), dtype=bool)
        truth = Truth(chosen.train.labels, untouched, chosen.positions, chosen.uncertainty)
        truth.save(output.truth)
    prepared.rows.save(output.rows)
    save_features(output.features, prepared.data.features)
    validation.save(output.validation_features, output.validation_labels)
