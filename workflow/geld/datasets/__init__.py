"""The kinds of data set. A new one is a module here and a member of `AnyDataset`."""

from typing import Annotated

from pydantic import Field

from geld.datasets.cifar import Cifar10, Cifar100
from geld.datasets.digits import Digits
from geld.datasets.embeddings import Embeddings
from geld.datasets.parquet_images import ParquetImages

AnyDataset = Annotated[
    Digits | Cifar10 | Cifar100 | ParquetImages | Embeddings, Field(discriminator="kind")
]
