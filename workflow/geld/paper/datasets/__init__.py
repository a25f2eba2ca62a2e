"""The kinds of data set. A new one is a module here and a member of `AnyDataset`."""

from typing import Annotated

from pydantic import Field

from geld.paper.datasets.ava import Ava
from geld.paper.datasets.cifar import Cifar10, Cifar100
from geld.paper.datasets.clothing1m import Clothing1M
from geld.paper.datasets.digits import Digits
from geld.paper.datasets.embeddings import Embeddings
from geld.paper.datasets.fashion_mnist import FashionMnist
from geld.paper.datasets.parquet_images import ParquetImages
from geld.paper.datasets.table import OwnTable
from geld.paper.datasets.uci import Abalone, Haberman, Iris, Mammographic

AnyDataset = Annotated[
    Digits
    | Cifar10
    | Cifar100
    | FashionMnist
    | Iris
    | Mammographic
    | Haberman
    | Abalone
    | Ava
    | Clothing1M
    | ParquetImages
    | Embeddings
    | OwnTable,
    Field(discriminator="kind"),
]
