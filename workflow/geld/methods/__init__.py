"""The ways to score samples. A new one is a module here and a member of `AnyMethod`."""

from typing import Annotated

from pydantic import Field

from geld.methods.aum import Aum
from geld.methods.ave_loss import AveLoss
from geld.methods.bnn import Bnn
from geld.methods.cartography import Cartography
from geld.methods.chance import Random
from geld.methods.co_teaching import CoTeaching
from geld.methods.el2n import El2n
from geld.methods.forgetting import Forgetting
from geld.methods.geld import Geld
from geld.methods.loss import Loss
from geld.methods.mentor_net import MentorNet
from geld.methods.o2u_net import O2uNet
from geld.methods.vog import Vog

AnyMethod = Annotated[
    Geld
    | Loss
    | AveLoss
    | O2uNet
    | MentorNet
    | CoTeaching
    | Vog
    | Bnn
    | Aum
    | Cartography
    | Forgetting
    | El2n
    | Random,
    Field(discriminator="kind"),
]
