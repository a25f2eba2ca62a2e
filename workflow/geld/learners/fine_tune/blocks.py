"""The repeated blocks of any network, told from how it is built and the order in which it runs."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import torch
from torch import nn


@dataclass(frozen=True)
class BlockOrder:
    blocks: list[nn.Module]
    """The network's repeated blocks, in the order in which they run."""
    depths: dict[str, int]
    """How many blocks start after each parameter's layer has run, by the parameter's name."""


def block_order_of(network: nn.Module, run: Callable[[], object]) -> BlockOrder:
    """Finds the blocks by watching the one forward pass that `run` makes."""
    order: dict[nn.Module, None] = {}
    with ExitStack() as hooks, torch.no_grad():
        for module in network.modules():
            hook = module.register_forward_pre_hook(lambda entered, _: order.setdefault(entered))
            hooks.enter_context(hook)
        run()
    blocks = set(_blocks(network)).intersection(order)
    left, depths = len(blocks), dict[nn.Parameter, int]()
    # A layer is entered after the modules that hold it, so it has the last word on its parameters.
    for module in order:
        left -= module in blocks
        depths |= dict.fromkeys(module.parameters(), left)
    named = {name: depths[parameter] for name, parameter in network.named_parameters()}
    return BlockOrder([module for module in order if module in blocks], named)


def _blocks(module: nn.Module) -> list[nn.Module]:
    """The members of the innermost lists in which each member is more than a single layer."""
    members = list(module.children())
    inner = [_blocks(member) for member in members]
    if isinstance(module, nn.ModuleList | nn.Sequential) and all(map(_is_deep, members)):
        inner = [found or [member] for found, member in zip(inner, members, strict=True)]
    return [block for found in inner for block in found]


def _is_deep(module: nn.Module) -> bool:
    return sum(parameter.ndim > 1 for parameter in module.parameters()) > 1
