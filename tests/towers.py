"""Tiny untrained image networks of each family, saved as their makers publish them."""

import json

import torch
import transformers as hf

SIDE = 32
"""The side that they are made for."""
_LAYERS = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
_VISION = _LAYERS | {"intermediate_size": 16, "image_size": SIDE, "patch_size": 8}
_TEXT = _LAYERS | {"intermediate_size": 8, "vocab_size": 9, "bos_token_id": 1, "eos_token_id": 2}
_BOTH = {"vision_config": _VISION, "text_config": _TEXT}
_SQUARE = {"height": SIDE, "width": SIDE}
_CROPPED = {"size": {"shortest_edge": SIDE}, "crop_size": _SQUARE}
_STAGES = {"hidden_sizes": [8, 16], "depths": [2, 2]}
_SWIN = {"image_size": SIDE, "embed_dim": 8, "depths": [2, 2], "num_heads": [1, 2]}
_MOBILE = {"hidden_sizes": [8, 8, 8], "neck_hidden_sizes": [8] * 7, "image_size": SIDE}
_CONVNEXT = ("ConvNext", {"size": {"shortest_edge": SIDE}, "crop_pct": 1.0})

FAMILIES = {
    "vit": ("ViTForImageClassification", _VISION, "ViT", {"size": _SQUARE}),
    "mae": ("ViTMAEModel", _VISION, "ViT", {"size": _SQUARE}),
    "beit": ("BeitForImageClassification", _VISION, "Beit", {"size": _SQUARE}),
    "dinov2": ("Dinov2Model", _LAYERS | {"image_size": SIDE, "patch_size": 8}, "Bit", _CROPPED),
    "siglip": ("SiglipModel", _BOTH, "Siglip", {"size": _SQUARE}),
    "clip": ("CLIPModel", _BOTH | {"projection_dim": 6}, "CLIP", _CROPPED),
    "swin": ("SwinForImageClassification", _SWIN | {"window_size": 4}, "ViT", {"size": _SQUARE}),
    "resnet": ("ResNetForImageClassification", _STAGES | {"embedding_size": 8}, *_CONVNEXT),
    "convnext": ("ConvNextForImageClassification", _STAGES | {"num_stages": 2}, *_CONVNEXT),
    "mobilevit": ("MobileViTForImageClassification", _MOBILE, "MobileViT", _CROPPED),
}
"""The class that is published and its config, then its processor and that one's settings."""
TIMM = {
    "timm-resnet": ("test_resnet", {}),
    "timm-vit": ("test_vit", {"img_size": SIDE, "patch_size": 8, "depth": 2}),
}


def published(family, folder):
    """Saves one in `folder`, and returns it."""
    torch.manual_seed(0)
    if family in TIMM:
        return _published_by_timm(*TIMM[family], folder)
    name, settings, processor, options = FAMILIES[family]
    kind = getattr(hf, name)
    model = _stirred(kind(kind.config_class(**settings)))
    model.save_pretrained(folder)
    getattr(hf, f"{processor}ImageProcessor")(**options).save_pretrained(folder)
    return model


def _published_by_timm(architecture, arguments, folder):
    import timm
    from safetensors.torch import save_file

    model = _stirred(timm.create_model(architecture, num_classes=2, **arguments))
    inputs = {"input_size": [3, SIDE, SIDE], "crop_pct": 1.0, "interpolation": "bilinear"}
    inputs |= {"mean": [0.2, 0.4, 0.6], "std": [0.3, 0.2, 0.1]}
    config = {"architecture": architecture, "num_classes": 2, "model_args": arguments}
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config | {"pretrained_cfg": inputs}))
    save_file(model.state_dict(), folder / "model.safetensors")
    return model


def _stirred(model):
    """Usual initial weights leave many a block without effect, and some outputs near zero."""
    with torch.no_grad():
        for weights in model.parameters():
            if weights.ndim > 1:
                weights.normal_(0, weights[0].numel() ** -0.5)
            else:
                weights += 0.3 * torch.randn_like(weights)
        if norms := [each for each in model.modules() if isinstance(each, torch.nn.BatchNorm2d)]:
            for norm in norms:
                norm.momentum = 1.0
            model.train()(torch.randn(8, 3, SIDE, SIDE) + torch.randn(8, 3, 1, 1))
    return model.eval()
