"""How far two images differ once one is mirrored, shifted, zoomed and turned to fit the other.

A backbone's embedding of a shifted digit can lie further from the original than those of many other
digits do. Their aligned pixels still agree far better.
"""

from functools import cache
from itertools import product

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.hardware.threads import in_parallel, serial_blas
from geld.data.readers.images import SKETCH_SIDE

_GRID = np.linspace(-4.9, 4.9, 8)
"""Where a patch is read along each axis, in a sketch's pixels from its centre."""
_SHIFTS = np.arange(-2.5, 2.6, 0.5)
_ZOOMS = (0.78, 0.88, 1, 1.13, 1.28)
_TURNS = np.radians([-10, 0, 10])
_BLUR = 0.6
"""In pixels. Without it, a shift that falls between two of those tried would fit badly."""
_LEAST_DISTANCE = 0.01
"""Rounding to 8 bits leaves about this much between equal images."""
_LEVELS = 2**15 - 1
"""Patches are held in 16 bits, since there are thirty for each image."""


def aligned_distances(sketches: Array, rows: Integers, candidates: Integers) -> Floats:
    """From each of `rows` to each of its `candidates`: the root of one minus the best correlation.

    Correlation ignores brightness and contrast, and grey values ignore most changes of colour.
    """
    shifted, warped = _samplers()
    needed, places = np.unique(candidates, return_inverse=True)
    places = places.reshape(candidates.shape)
    theirs = np.empty((len(needed), warped.shape[1]), dtype=np.int16)
    best = np.empty(candidates.shape, dtype=np.float32)

    def warp(block: slice) -> None:
        patches = _patches(sketches[needed[block]], warped)
        theirs[block] = np.rint(_LEVELS * patches).reshape(len(patches), -1)

    def compare(block: slice) -> None:
        for at, own in enumerate(_patches(sketches[rows[block]], shifted), block.start):
            others = theirs[places[at]].reshape(-1, own.shape[1]).astype(np.float32)
            best[at] = (others @ own.T).reshape(candidates.shape[1], -1).max(axis=1) / _LEVELS

    with serial_blas() as cores:
        list(in_parallel(warp, blocks(len(needed), 256), cores))
        list(in_parallel(compare, blocks(len(rows), 64), cores))
    return np.sqrt(np.maximum(1 - best, _LEAST_DISTANCE**2))


def _patches(sketches: Array, sampler: Floats) -> Floats:
    """(images, patches, points), each patch with a mean of zero and a length of at most one."""
    grey = sketches.reshape(len(sketches), SKETCH_SIDE**2, 3).mean(axis=2, dtype=np.float32)
    patches: Floats = (grey @ sampler).reshape(len(sketches), -1, len(_GRID) ** 2)
    patches -= patches.mean(axis=2, keepdims=True)
    # A patch that varies by less than a grey level shows nothing, and so matches nothing.
    patches /= np.maximum(np.linalg.norm(patches, axis=2, keepdims=True), len(_GRID))
    return patches


@cache
def _samplers() -> tuple[Floats, Floats]:
    """The matrices that read an image's shifted patches, and its mirrored, zoomed and turned ones.

    Each image of a pair takes one kind, which tries all their combinations at the cost of a sum.
    """
    grid = np.array(list(product(_GRID, _GRID)))
    shifted = [grid + shift for shift in product(_SHIFTS, _SHIFTS)]
    warped = [
        (zoom * grid * [1, mirror]) @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]
        for mirror, zoom, turn in product((1, -1), _ZOOMS, _TURNS)
    ]
    return _sampler(np.vstack(shifted)), _sampler(np.vstack(warped))


def _sampler(points: Floats) -> Floats:
    """(pixels, points): the weights of a blurred reading at each point."""
    pixels = np.arange(SKETCH_SIDE) - (SKETCH_SIDE - 1) / 2
    weights = np.exp(-0.5 * np.square((points[..., None] - pixels) / _BLUR))
    weights /= weights.sum(axis=2, keepdims=True)
    both = weights[:, 0, :, None] * weights[:, 1, None, :]
    # Single precision is very slow on numbers so small that they lose their exponent.
    return np.where(both > 1e-9, both, 0).reshape(len(points), -1).T.astype(np.float32)
