"""Plots of shapes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from viewfold._alignment import Alignment
from viewfold.plot import _canvas as canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_POINTS = 100_000
_MODEL_COLOURS = (canvas.BLUE, "#e69f00", "#009e73", "#cc79a7")


def shapes(
    shapes: ArrayLike,
    *,
    edges: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    titles: Sequence[str] | None = None,
    plane: str = "xy",
    columns: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw shapes side by side, at one scale and with y up.

    Parameters
    ----------
    shapes : array_like, (n, landmarks, 2 or 3) or one shape
        At most 400. Missing landmarks are left out.
    edges : array_like, (m, 2), optional
        Pairs of landmarks to connect, such as ``vf.skeleton.EDGES``.
    names : sequence of str, optional
        Written beside the landmarks of the first shape.
    titles : sequence of str, optional
        One for each shape.
    plane : str
        The coordinates drawn to the right and upward, such as "zy" for a side view.
    columns : int, optional
        How many shapes make a row.
    ax : Axes, optional
        By default, those of a new figure.

    Examples
    --------
    >>> import viewfold as vf
    >>> ax = vf.plot.shapes(vf.datasets.moving_skeleton(60)[::10], edges=vf.skeleton.EDGES)
    """
    points = canvas.flat_shapes(shapes, "shapes", plane)
    canvas.require_few(len(points), "shapes")
    pairs = canvas.checked_edges(edges, points.shape[1])
    ax, [placed] = canvas.shape_grid(ax, points[None], columns, titles)
    canvas.draw_shapes(ax, placed, pairs, canvas.BLUE)
    canvas.draw_names(ax, placed[0], names)
    return ax


def reconstructions(
    truth: ArrayLike,
    reconstructed: ArrayLike | Mapping[str, ArrayLike],
    *,
    hidden: ArrayLike | None = None,
    edges: ArrayLike | None = None,
    titles: Sequence[str] | None = None,
    plane: str = "xy",
    columns: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each reconstruction over its truth, with a thin line for each landmark's error.

    Parameters
    ----------
    truth, reconstructed : array_like, (n, landmarks, 2 or 3) or one shape
        Each pair is scaled to fill its panel. To compare up to four models, pass a dict from
        their labels to their reconstructions.
    hidden : array_like of bool, (n, landmarks) or (landmarks,), optional
        The landmarks that the model did not see, which get a ring. Those that are NaN in `truth`
        always do.
    edges, titles, plane, columns, ax
        As for `shapes`.

    Examples
    --------
    >>> import viewfold as vf
    >>> bodies = vf.datasets.moving_skeleton(600)
    >>> model, seen = vf.cspa(bodies, vf.Views.uniform(), 6), bodies[::100, :, :2]
    >>> ax = vf.plot.reconstructions(seen, model.reconstruct(seen), edges=vf.skeleton.EDGES)
    """
    true = canvas.flat_shapes(truth, "truth", plane)
    given = (
        reconstructed if isinstance(reconstructed, Mapping) else {"reconstruction": reconstructed}
    )
    if not 0 < len(given) <= len(_MODEL_COLOURS):
        most = len(_MODEL_COLOURS)
        raise ValueError(f"reconstructed must hold 1 to {most} models' fits; got {len(given)}")
    fits = [canvas.flat_shapes(each, "reconstructed", plane) for each in given.values()]
    for each in given.values():
        if np.shape(truth) != np.shape(each):
            sizes = f"{np.shape(truth)} and {np.shape(each)}"
            raise ValueError(f"truth and reconstructed must have the same shape; got {sizes}")
    canvas.require_few(len(true), "truth")
    pairs = canvas.checked_edges(edges, true.shape[1])
    ringed = np.isnan(true).any(axis=2)
    if hidden is not None:
        mask = np.asarray(hidden)
        if mask.dtype != bool or mask.shape not in (true.shape[:2], true.shape[1:2]):
            raise ValueError(f"hidden must be booleans of shape {true.shape[:2]}, or one row")
        ringed = ringed | mask

    layers = np.stack([true, *fits])
    extents = np.fmax.reduce(layers, axis=(0, 2)) - np.fmin.reduce(layers, axis=(0, 2))
    layers /= np.where(extents.any(axis=1), extents.max(axis=1), 1)[:, None, None]
    ax, layers = canvas.shape_grid(ax, layers, columns, titles)
    canvas.draw_shapes(ax, layers[0], pairs, canvas.GREY, "truth", weight=1.5)
    weights = np.linspace(0.85 if len(fits) == 1 else 1.1, 0.55, len(fits))  # none hides another
    for label, fitted, colour, weight in zip(
        given, layers[1:], _MODEL_COLOURS, weights, strict=False
    ):
        canvas.draw_segments(ax, layers[0], fitted, color=canvas.DARK, linewidth=0.5)
        canvas.draw_shapes(ax, fitted, pairs, colour, str(label), weight)
    if ringed.any():
        rings = layers[1:, ringed].reshape(-1, 2)
        ax.plot(*rings.T, "o", color=canvas.ORANGE, fillstyle="none", ms=7, label="hidden")
    canvas.legend_below(ax)
    return ax


def aligned(
    fit: Alignment,
    *,
    edges: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    plane: str = "xy",
    ax: Axes | None = None,
) -> Axes:
    """Draw the aligned shapes as a cloud around their reference, in its units.

    Parameters
    ----------
    fit : Alignment
        From `viewfold.gpa`. Above 100,000 points, evenly spaced shapes stand for all.
    edges, plane, ax
        As for `shapes`.
    names : sequence of str, optional
        Written beside the reference's landmarks, such as ``fit.names``.

    Examples
    --------
    >>> import viewfold as vf
    >>> ax = vf.plot.aligned(vf.gpa(vf.datasets.moving_skeleton(200)), plane="zy")
    """
    if not isinstance(fit, Alignment):
        raise TypeError(f"fit must be the result of gpa; got {type(fit).__name__}")
    count, landmarks, _ = fit.aligned.shape
    step = -(-count * landmarks // _MOST_POINTS)
    cloud = canvas.flat_shapes(fit.aligned[::step], "fit", plane)
    reference = canvas.flat_shapes(fit.reference, "fit", plane)
    pairs = canvas.checked_edges(edges, landmarks)

    extent = np.nanmax(cloud, axis=(0, 1)) - np.nanmin(cloud, axis=(0, 1))
    width, height = 5 * np.maximum(extent / extent.max(), 0.3) if extent.any() else (5, 5)
    ax = canvas.axes_or_new(ax, width + 1, height + 0.6)
    # Neighbouring landmarks get different colours, so that their clouds can be told apart.
    for i in range(min(landmarks, 10)):
        ax.plot(
            *cloud[:, i::10].reshape(-1, 2).T,
            "o",
            color=f"C{i}",
            ms=2.5 if landmarks < 200 else 1,
            markeredgewidth=0,
            alpha=np.clip(6 / np.sqrt(len(cloud)), 0.05, 0.8),
            rasterized=True,
        )
    canvas.draw_shapes(ax, reference, pairs, canvas.DARK)
    canvas.draw_names(ax, reference[0], names)
    ax.set(xlabel=plane[0], ylabel=plane[1], aspect="equal")
    ax.spines[["top", "right"]].set_visible(False)
    return ax
