"""The features of the rows that lack a label, encoded as the labelled rows were."""

from dataclasses import replace

import numpy as np

from geld.core.prepared import Examples
from geld.data.backbones.embedding import Decoded
from geld.data.backbones.prose import Sentences
from geld.data.reference.encoding import Encoding
from geld.data.samples import Samples


def unlabelled_examples(
    samples: Samples, encoding: Encoding, decoded: Decoded | None, sentences: Sentences
) -> Examples:
    """They take no part in fitting the encoders, so they change no labelled row's score."""
    rows = samples.unlabelled()
    if decoded is not None:  # The trusted set's images may follow the input's.
        own = slice(len(samples.rows))
        decoded = replace(decoded, features=decoded.features[own], sketches=decoded.sketches[own])
    features = encoding.features(rows, decoded, sentences)
    no_labels = np.full(len(features.values), -1)
    return Examples(features.values, no_labels, features.terms)
