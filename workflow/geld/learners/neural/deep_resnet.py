"""ResNet-101, in the form of Hugging Face's library, so that published weights fit it."""

import transformers
from torch import Tensor, nn

from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.learners.neural.architectures import Classifier

_DEPTHS = [3, 4, 23, 3]


class DeepResNet(Classifier):
    def __init__(self, channels: int, n_classes: int) -> None:
        super().__init__(channels)
        shape = transformers.ResNetConfig(num_channels=channels, depths=_DEPTHS)
        self.body = transformers.ResNetModel(shape)
        self.head = nn.Linear(shape.hidden_sizes[-1], n_classes)

    def forward(self, images: Tensor) -> Tensor:
        pooled = self.body(self.standardise(images).permute(0, 3, 1, 2)).pooler_output
        logits: Tensor = self.head(pooled.flatten(1))
        return logits


def body_weights(folder: str) -> dict[str, Array]:
    """The initial weights that a fetched backbone gives everything but the head."""
    model = transformers.AutoModel.from_pretrained(folder)
    if model.config.model_type != "resnet" or list(model.config.depths) != _DEPTHS:
        raise GeldError("the 'pretrained' model is not a ResNet-101. Try microsoft/resnet-101.")
    return {f"body.{name}": values.numpy() for name, values in model.state_dict().items()}
