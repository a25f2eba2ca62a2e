"""Made-up prose, and a sentence encoder for it."""

import json

import numpy as np

from samples import write_files

TOPICS = [[f"{stem}{letter}" for letter in "abcdefgh"] for stem in ("cat", "bank", "rain")]
FILLERS = [f"{first}o{second}" for first in "bdfgklmn" for second in "prstvz"]
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "query", ":", *FILLERS]
VOCABULARY += [word for topic in TOPICS for word in topic]


def sentences(labels, seed=0):
    """Three words of each one's topic, and some that all topics have."""
    rng = np.random.default_rng(seed)
    words = ([*rng.choice(TOPICS[c], 3), *rng.choice(FILLERS, rng.integers(2, 6))] for c in labels)
    return [" ".join(rng.permutation(each)) for each in words]


def tiny_text_backbone(folder, pooling="mean_tokens", *, normalise=True, **settings):
    """An untrained BERT, laid out as on the hub. Without `pooling` it is no sentence encoder."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    model = BertModel(BertConfig(vocab_size=len(VOCABULARY), num_hidden_layers=1, **sizes))
    rng = np.random.default_rng(0)
    for _, weights in sorted(model.named_parameters()):
        weights.data = torch.tensor(rng.normal(0, 0.5, weights.shape), dtype=torch.float32)
    model.save_pretrained(folder)
    BertTokenizer({word: n for n, word in enumerate(VOCABULARY)}).save_pretrained(folder)
    if pooling is None:
        return folder
    steps = {"Transformer": "", "Pooling": "1_Pooling"} | ({"Normalize": "2"} if normalise else {})
    modes = {f"pooling_mode_{each}": each == pooling for each in ("cls_token", "mean_tokens")}
    files = {
        "modules.json": [
            {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for n, (kind, path) in enumerate(steps.items())
        ],
        "1_Pooling/config.json": {"word_embedding_dimension": 16, **modes},
        "sentence_bert_config.json": {"max_seq_length": 12},
        "config_sentence_transformers.json": settings,
    }
    return write_files(folder, {name: json.dumps(values) for name, values in files.items()})
