import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file, save_file

from geld.base.errors import GeldError
from geld.data.backbones.embedding import embed_images
from geld.data.backbones.images import Backbone, fetch_backbone
from samples import coloured_images
from towers import FAMILIES, SIDE, TIMM, published

IMAGES = coloured_images(np.arange(3), side=20)


def makers_vectors(family, model, pixels, **options):
    """What the published class gives as an image's features, or hands to its classifier."""
    if family in ("clip", "siglip"):
        return model.get_image_features(pixels, **options).pooler_output
    if family == "mae":
        model.config.mask_ratio = 0.0
        return model(pixels, **options).last_hidden_state[:, 0]
    if family == "dinov2":
        return model(pixels).pooler_output
    if family in TIMM:
        return model.forward_head(model.forward_features(pixels), pre_logits=True)
    seen = []
    model.classifier.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    model(pixels, **options)
    return seen[0].flatten(1)


def embedded(folder):
    backbone = Backbone(folder, "cpu", 1)
    return embed_images(IMAGES, backbone.image_size, backbone.embed, backbone.resample).features


def assert_alike(found, expected):
    # Pillow and torchvision round a few resized pixels differently.
    assert np.abs(found - expected.detach().numpy()).max() < 0.05 * found.std(axis=0).mean()


@pytest.mark.parametrize("family", [*FAMILIES, *TIMM])
def test_the_vectors_are_those_of_the_makers_processor_and_model(family, tmp_path):
    model = published(family, source := tmp_path / "source")
    processor = transformers.AutoImageProcessor.from_pretrained(source)
    pixels = processor(list(map(Image.fromarray, IMAGES)), return_tensors="pt")["pixel_values"]
    fetch_backbone(str(source), SIDE, tmp_path / "fetched")
    found = embedded(tmp_path / "fetched")
    assert_alike(found, makers_vectors(family, model, pixels))
    assert np.array_equal(found, embedded(tmp_path / "fetched"))


@pytest.mark.parametrize(
    ("family", "side"),
    [
        *((each, SIDE) for each in ("mae", "siglip", "clip", "swin", "timm-vit")),
        ("dinov2", 24),
        ("timm-resnet", 20),
    ],
)
def test_a_network_that_was_made_for_one_side_gets_it_and_others_whole_patches(
    family, side, tmp_path
):
    published(family, tmp_path / "source")
    assert fetch_backbone(str(tmp_path / "source"), 20, tmp_path / "fetched").image_size == side
    assert Backbone(tmp_path / "fetched", "cpu", 1).image_size == side


@pytest.mark.parametrize("family", ["mae", "siglip", "swin", "timm-vit"])
def test_a_side_that_was_asked_for_is_kept(family, tmp_path):
    model = published(family, source := tmp_path / "source")
    assert fetch_backbone(str(source), 16, tmp_path / "fetched", exact=True).image_size == 16
    found = embedded(tmp_path / "fetched")
    assert found.std(axis=0).min() > 0
    if family in ("mae", "siglip"):
        processor = transformers.AutoImageProcessor.from_pretrained(source)
        pixels = processor(IMAGES, size={"height": 16, "width": 16}, return_tensors="pt")
        options = {"interpolate_pos_encoding": True}
        assert_alike(found, makers_vectors(family, model, pixels["pixel_values"], **options))


def test_a_side_that_cannot_be_kept_is_refused_with_the_networks_own(tmp_path):
    published("vit", tmp_path / "source")
    with pytest.raises(GeldError, match=f"side 4 .* or its own side of {SIDE}"):
        fetch_backbone(str(tmp_path / "source"), 4, tmp_path / "fetched", exact=True)


def test_a_model_of_text_is_refused(tmp_path):
    sizes = {"dim": 8, "n_layers": 1, "n_heads": 1, "hidden_dim": 8, "vocab_size": 9}
    transformers.DistilBertModel(transformers.DistilBertConfig(**sizes)).save_pretrained(tmp_path)
    with pytest.raises(GeldError, match=r"Choose a vision model\.$"):
        fetch_backbone(str(tmp_path), 98, tmp_path / "fetched")


def test_weights_that_would_be_drawn_at_random_are_refused(tmp_path):
    published("dinov2", source := tmp_path / "source")
    weights = load_file(source / "model.safetensors")
    kept = {name: each.clone() for name, each in weights.items() if "fc1" not in name}
    save_file(kept, source / "model.safetensors", {"format": "pt"})
    with pytest.raises(GeldError, match="lacks weights"):
        fetch_backbone(str(source), SIDE, tmp_path / "fetched")


def test_a_folders_revision_follows_its_content_and_not_its_place(tmp_path):
    def revision(name):
        return fetch_backbone(str(tmp_path / name), SIDE, tmp_path / "fetched").revision

    published("dinov2", tmp_path / "a")
    model = published("dinov2", tmp_path / "b")
    assert revision("a") == revision("b")
    torch.nn.init.zeros_(model.layernorm.bias)
    model.save_pretrained(tmp_path / "b")
    assert revision("a") != revision("b")
