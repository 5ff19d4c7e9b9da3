"""Shaded, anti-aliased pictures of boxes and ellipsoids under an orthographic camera.

Everything is in the camera's frame and in pixels: x right, y up, z toward the viewer. Each call
draws one solid in a batch of poses: `centre` is (n, 3), the columns of `axes` (n, 3, 3) are its
half-axes, and `light` (n, 3) is a unit vector toward the lamp.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewfold._arrays import Doubles

Pixels = NDArray[np.float32]

_EDGE_WIDTH = 1.5  # pixels over which an edge fades, as through a lens
_AMBIENT = 0.35


class Layer(NamedTuple):
    """A solid's pictures, each (n, pixels)."""

    cover: Pixels
    shade: Pixels


Solid = Callable[[Pixels, Doubles, Doubles, Doubles], Layer]


def pixel_grid(height: int, width: int) -> Pixels:
    """Return the rows x, y and 1 of the pixels' centres, with the origin in the middle."""
    y, x = np.mgrid[:height, :width].reshape(2, -1)
    return np.array([x - (width - 1) / 2, (height - 1) / 2 - y, np.ones_like(x)], np.float32)


def _ramp(grid: Pixels, slope: Doubles, centre: Doubles, start: Doubles | float = 0.0) -> Pixels:
    """Evaluate start + slope · (pixel - centre)."""
    offset = start - (slope * centre[:, :2]).sum(1)
    return np.column_stack([slope, offset]).astype(np.float32) @ grid


def _column(values: Doubles) -> Pixels:
    return values.astype(np.float32)[:, None]


def box(grid: Pixels, centre: Doubles, axes: Doubles, light: Doubles) -> Layer:
    """Draw a box: its outline is where three strips meet, each parallel to one of its axes."""
    outward = (axes * np.where(axes[:, 2:] < 0, -1, 1)).transpose(2, 0, 1)  # to the visible faces
    lit = (outward * light).sum(2) / np.linalg.norm(outward, axis=2)
    face_shades = _AMBIENT + (1 - _AMBIENT) * np.maximum(lit, 0)
    strips, sides = [], []
    for i in range(3):
        heading = np.arctan2(outward[i, :, 1], outward[i, :, 0])
        across = np.column_stack([-np.sin(heading), np.cos(heading)]) / _EDGE_WIDTH
        first, second = ((outward[(i + step) % 3, :, :2] * across).sum(1) for step in (1, 2))
        strips.append(_column(abs(first) + abs(second) + 0.5) - abs(_ramp(grid, across, centre)))
        # The nearest edge along axis i parts the faces of the other two axes.
        sign = np.sign(first - second)
        side = _ramp(grid, across * sign[:, None], centre, 0.5 - sign * (first + second))
        sides.append(side.clip(0, 1))
    shares = [np.minimum(sides[i - 1], 1 - sides[i - 2]) + np.float32(1e-6) for i in range(3)]
    shade = sum(share * _column(face) for share, face in zip(shares, face_shades, strict=True))
    cover = np.minimum(np.minimum(strips[0], strips[1]), strips[2]).clip(0, 1)
    return Layer(cover, shade / (shares[0] + shares[1] + shares[2]))


def ellipsoid(grid: Pixels, centre: Doubles, axes: Doubles, light: Doubles) -> Layer:
    """Draw an ellipsoid, working in the frame where it is the unit ball."""
    image_axes, radii, ball_axes = np.linalg.svd(axes[:, :2])
    to_normal = np.linalg.inv(axes).transpose(0, 2, 1) @ ball_axes.transpose(0, 2, 1)
    to_normal[:, :, 2] *= np.sign(to_normal[:, 2:, 2])
    u, v = (_ramp(grid, image_axes[:, :, i] / radii[:, i, None], centre) for i in range(2))
    squared = u * u + v * v + np.float32(1e-12)
    steepness = np.sqrt((u / _column(radii[:, 0])) ** 2 + (v / _column(radii[:, 1])) ** 2 + 1e-20)
    inside = (np.sqrt(squared) - squared) / steepness  # pixels from the outline, to first order
    on_ball = np.stack([u, v, np.sqrt(np.maximum(1 - squared, 0))], 1)
    normals = to_normal.astype(np.float32) @ on_ball
    lit = (light.astype(np.float32)[:, None] @ normals)[:, 0]
    lit /= np.sqrt(np.einsum("nap,nap->np", normals, normals))
    cover = (inside / _EDGE_WIDTH + 0.5).clip(0, 1)
    return Layer(cover, _AMBIENT + (1 - _AMBIENT) * lit.clip(0, 1))


def paint(images: Pixels, cover: Pixels, shade: Pixels) -> None:
    """Lay a solid over what is behind it."""
    images += cover * (shade - images)
