"""Experiment 4: the camera's pose from its picture."""

import numpy as np

import viewfold as vf
from benchmarks.experiments import methods
from benchmarks.experiments.report import new_figure


def pose_errors(images, directions, n_pairs, rng):
    """Return the maps of one draw of pairs, and their errors in degrees on the unpaired images."""
    order, pairs, unpaired = methods.draw_pairs(len(images), n_pairs, rng)
    maps = methods.fit_all(images, directions[order], pairs, directions.shape[1] - 1, "direction")
    predicted = [each.predict(images[unpaired]) for each in maps.values()]
    errors = [vf.metrics.angular_error(p, directions[unpaired], degrees=True) for p in predicted]
    return maps, np.mean(errors, 1)


def turntable_errors(turns, n_views, rng):
    """The mean over the objects, each with `n_views` of its views in random order."""
    errors = []
    for images in turns:
        kept = rng.permutation(len(images))[:n_views]
        angles = 2 * np.pi * kept / len(images)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        errors.append(pose_errors(images[kept], circle, 8, rng)[1])
    return np.mean(errors, 0)


def draw_tangent_space(mapping, orbit):
    """Figure 4, for the chart whose anchor is nearest to 30° of elevation."""
    anchors = mapping.pairs[:, 0]
    index = int(abs(orbit.angles[anchors, 1] - np.radians(30)).argmin())
    members = np.flatnonzero((mapping.charts == index).any(1))
    points = mapping.chart_coordinates(orbit.images[members], index)
    offsets = (np.degrees(orbit.angles[members] - orbit.angles[anchors[index]]) + 180) % 360 - 180

    figure, axes = new_figure(11, 3.4, columns=3, width_ratios=[1.25, 1, 1])
    vf.plot.chart(mapping, index, images=orbit.images, ax=axes[0])
    for ax, offset, name in zip(axes[1:], offsets.T, ("azimuth", "elevation"), strict=True):
        dots = ax.scatter(*points.T, c=offset, s=18, cmap="Spectral", ec="grey", lw=0.3)
        figure.colorbar(dots, label=f"{name} from the anchor, degrees")
        ax.set(xlabel="tangent coordinate 1")
        ax.set_aspect("equal", adjustable="datalim")
    return figure


def draw_hemispheres(maps, errors, orbit):
    """Figure 5, from above: the radius is the angle from the pole, and the colour the azimuth."""
    poses = {"true poses": orbit.directions}
    for (name, mapping), error in zip(maps.items(), errors, strict=True):
        poses[f"{name}\n{error:.1f}°"] = mapping.predict(orbit.images)
    figure, axes = new_figure(11, 2.7, columns=5, subplot_kw={"projection": "polar"})
    for ax, (title, directions) in zip(axes, poses.items(), strict=True):
        x, y, z = directions.T
        where = np.array([np.arctan2(x, z), np.degrees(np.arctan2(np.hypot(x, z), y))])
        ax.scatter(*where, c=orbit.angles[:, 0], s=2.5, lw=0, cmap="hsv")
        ax.plot(*where[:, maps[methods.PAPER].pairs[:, 0]], "ko", markersize=2.2)
        ax.set(ylim=(0, 96), xticks=[], yticks=[])
        ax.set_title(title, size="medium")
    return figure


def run(data, report, rng, quick):
    orbit = vf.datasets.orbit(400, size=16) if quick else vf.datasets.orbit()
    n_pairs, draws = len(orbit.images) // 20, 1 if quick else 10
    maps, first = pose_errors(orbit.images, orbit.directions, n_pairs, rng)
    others = [pose_errors(orbit.images, orbit.directions, n_pairs, rng)[1] for _ in range(1, draws)]
    errors = {f"Orbit, {n_pairs} of {len(orbit.images):,} paired": [first, *others]}
    for name, turns in (("COIL", data.coil.values), ("Teapot", data.teapot.values)):
        for steps, n_views in (("even", turns.shape[1]), ("uneven", turns.shape[1] * 3 // 4)):
            label = f"{name}, 8 of {n_views} paired, {steps} steps"
            errors[label] = [turntable_errors(turns, n_views, rng) for _ in range(draws)]
    rows = {name: methods.mean_and_deviation(each) for name, each in errors.items()}
    caption = (
        f"Error in degrees on the unpaired images: mean ± standard deviation of {draws} draws. "
        f"Data: `vf.datasets.orbit`; {data.coil}; {data.teapot}."
    )
    report.table("pose", ["Images", *methods.NAMES], rows, caption)
    report.figure("pose-tangent-space", draw_tangent_space(maps[methods.PAPER], orbit))
    report.figure("pose-hemispheres", draw_hemispheres(maps, first, orbit))
