"""The ways to score samples. A new one is a module here and a member of `AnyMethod`."""

from typing import Annotated

from pydantic import Field

from geld.paper.methods.bnn import Bnn
from geld.paper.methods.chance import Random
from geld.paper.methods.co_teaching import CoTeaching
from geld.paper.methods.flagged import Flagged
from geld.paper.methods.geld import Geld
from geld.paper.methods.mentor_net import MentorNet
from geld.paper.methods.o2u_net import O2uNet
from geld.paper.methods.own import OwnMethod
from geld.paper.methods.training_dynamics import Aum, AveLoss, Cartography, El2n, Forgetting, Loss
from geld.paper.methods.vog import Vog

AnyMethod = Annotated[
    Geld
    | Flagged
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
    | Random
    | OwnMethod,
    Field(discriminator="kind"),
]
