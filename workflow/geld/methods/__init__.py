"""The ways to score samples. A new one is a module here and a member of `AnyMethod`."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from geld.methods.ave_loss import AveLoss
from geld.methods.geld import Geld
from geld.methods.loss import Loss
from geld.settings import restore

AnyMethod = Annotated[Geld | Loss | AveLoss, Field(discriminator="kind")]


def titles(methods: Mapping[str, dict[str, Any]]) -> dict[str, str]:
    """What figures and tables call each method: its name, or its title if that is just its kind."""
    return {
        name: restore(AnyMethod, settings).title if name == settings["kind"] else name
        for name, settings in methods.items()
    }
