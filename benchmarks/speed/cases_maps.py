"""constrained_map, what its result answers, and the metrics."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

import viewfold as vf
from benchmarks.baselines import map_extras, maps
from benchmarks.speed.harness import Case, Contest


class Task(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    pairs: np.ndarray
    dim: int
    charts: int

    def ours(self, **options):
        return vf.constrained_map(
            self.x, self.y, self.pairs, dim=self.dim, charts_per_sample=self.charts, **options
        )

    def baseline(self, kind=maps.ConstrainedMap):
        return kind(table(self.x), table(self.y), self.pairs, self.dim, self.charts)


def table(samples):
    """Rows of floats, as the baselines need them."""
    dtype = np.float32 if samples.dtype == np.uint8 else samples.dtype
    return np.ascontiguousarray(samples, dtype).reshape(len(samples), -1)


def shuffled(x, y, n_pairs, dim, charts):
    rng = np.random.default_rng(0)
    partners, paired = rng.permutation(len(y)), rng.choice(len(x), n_pairs, replace=False)
    return Task(x, y[np.argsort(partners)], np.c_[paired, partners[paired]], dim, charts)


@cache
def figures():
    data = vf.datasets.jointed_figures()
    return shuffled(data.first, data.second, 296, 4, 8)


@cache
def orbit():
    data = vf.datasets.orbit()
    return shuffled(data.images, data.directions, 118, 2, 3)


def orbit_as(convert):
    return orbit()._replace(x=convert(orbit().x))


def surfaces(n, features, dim, n_pairs, dtype=np.float32, noise=0.0):
    """Two smooth embeddings of the same random points."""
    rng = np.random.default_rng(0)
    latent = rng.random((n, dim)).astype(dtype)

    def embed():
        waves = latent @ rng.normal(0, 2, (dim, features)).astype(dtype)
        points = np.sin(waves + rng.uniform(0, 7, features).astype(dtype))
        return points + noise * rng.standard_normal(points.shape, dtype) if noise else points

    return shuffled(embed(), embed(), n_pairs, dim, dim + 1)


def nearly_all(holds):
    """In float32, the baseline's distances swap a few near ties, and with them charts or rows."""
    assert np.mean(holds) > 0.97, np.mean(holds)


def same_points(ours, theirs):
    nearly_all(np.abs(ours.reshape(theirs.shape) - theirs).max(1) < 1e-2 * np.abs(theirs).max())


def same_rows(ours, theirs):
    nearly_all(ours == theirs)


def mostly_same_rows(ours, theirs):
    """For the approximate match against the exact one."""
    assert np.mean(ours == theirs) > 0.85


def fit(make: Callable[[], Task], distance="euclidean") -> Contest:
    task = make()
    kind = map_extras.GeodesicMap if distance == "geodesic" else maps.ConstrainedMap
    some = task.x[:500]
    return Contest(
        partial(task.ours, distance=distance),
        partial(task.baseline, kind),
        lambda ours, theirs: same_points(ours.predict(some), theirs.predict(table(some))),
    )


def candidates(baseline):
    return baseline.target.blend(baseline.target.fitted, baseline.target.tangents)


def query(call: str, make: Callable[[], Task], count=None, distance="euclidean") -> Contest:
    task = make()
    ours = task.ours(distance=distance)
    theirs = task.baseline(
        map_extras.GeodesicMap if distance == "geodesic" else maps.ConstrainedMap
    )
    x = task.x[:count]
    if call == "predict":
        return Contest(lambda: ours.predict(x), lambda: theirs.predict(table(x)), same_points)
    if call == "match" and count is None:
        return Contest(lambda: ours.match(x), lambda: theirs.match(table(x)), same_rows)
    if call == "novelty":
        return Contest(
            lambda: ours.novelty(x),
            lambda: np.sqrt(maps.squared_distances(table(x), theirs.source.anchors).min(1)),
            lambda a, b: same_points(a / a.max(), b[:, None] / b.max()),
        )

    # For all that follow, the baseline too keeps its candidates from call to call.
    kept = candidates(theirs)
    norms = np.einsum("ij,ij->i", kept, kept) / 2

    def best(points):
        return (points @ kept.T - norms).argmax(1)

    def smooth():
        return best(gaussian_filter1d(theirs.predict(table(x)), 2, axis=0))

    def match():
        return best(theirs.predict(table(x)))

    return {
        "match": Contest(lambda: ours.match(x), match, same_rows),
        "shared": Contest(lambda: ours.match(x, shared_charts=True), match, mostly_same_rows),
        "smooth": Contest(lambda: ours.smooth(x).rows, smooth, same_rows),
        "nearest": Contest(
            lambda: ours.nearest(x, 10).rows,
            lambda: map_extras.nearest(theirs.predict(table(x)), kept, 10)[0],
            same_rows,
        ),
    }[call]


def fit_and_match() -> Contest:
    task = figures()
    return Contest(
        lambda: task.ours().match(task.x), lambda: task.baseline().match(table(task.x)), same_rows
    )


def metric(name: str, n: int, features: int, dtype=np.float64) -> Contest:
    rng = np.random.default_rng(0)
    truth = rng.standard_normal((n, features), dtype)
    arguments = predicted, _ = (
        truth + rng.standard_normal((n, features), dtype) * features**0.3 / 4,
        truth,
    )
    options = {}
    if name == "label_transfer_accuracy":
        labels = truth[:, :3].argmax(1)
        arguments, options = (predicted, labels, truth, labels), {"k": 5}
    return Contest(
        partial(getattr(vf.metrics, name), *arguments, **options),
        partial(getattr(map_extras, name), *arguments, **options),
        partial(np.testing.assert_allclose, atol=1e-3),
    )


FIGURES = "two sets of 5,929 images, 296 pairs, dim 4, 8 charts"
ORBIT = "2,368 images to a sphere, 118 pairs, dim 2, 3 charts"
OTHERS = {
    "72 × 1,024 float64, 8 pairs, dim 1": partial(surfaces, 72, 1024, 1, 8, np.float64),
    "2,000 × 3 float64, 20 pairs, dim 2": partial(surfaces, 2000, 3, 2, 20, np.float64),
    "100,000 × 3 float64, 300 pairs, dim 2": partial(surfaces, 100_000, 3, 2, 300, np.float64),
    "50,000 × 64, 500 pairs, dim 2": partial(surfaces, 50_000, 64, 2, 500),
    "5,000 × 37 float64, 101 pairs, dim 3": partial(surfaces, 5000, 37, 3, 101, np.float64),
    "4,000 × 133, 100 pairs, dim 8": partial(surfaces, 4000, 133, 8, 100),
    "3,000 × 999 noisy, 150 pairs, dim 3": partial(surfaces, 3000, 999, 3, 150, noise=0.5),
    "4,000 × 1,200, 10 pairs, dim 2": partial(surfaces, 4000, 1200, 2, 10),
    "1,000 × 10,000, 50 pairs, dim 2": partial(surfaces, 1000, 10_000, 2, 50),
    "the orbit in float64": partial(orbit_as, lambda x: x.astype(float)),
    "the orbit in uint8": partial(orbit_as, lambda x: (255 * x).astype(np.uint8)),
    "the orbit, every other column": partial(orbit_as, lambda x: x[:, :, ::2]),
}
SMALL = partial(surfaces, 5000, 37, 3, 101, np.float64)

CASES = [
    Case("constrained_map", FIGURES, partial(fit, figures), target=5),
    Case(
        "ConstrainedMap.predict", "all 5,929 images", partial(query, "predict", figures), target=3
    ),
    Case("ConstrainedMap.match", "all 5,929 images", partial(query, "match", figures), target=4),
    Case("constrained_map", ORBIT, partial(fit, orbit), target=4),
    Case("constrained_map", "the figures, with a first match of all", fit_and_match),
    *(Case("constrained_map", name, partial(fit, make)) for name, make in OTHERS.items()),
    *(
        Case("ConstrainedMap.predict", name, partial(query, "predict", make))
        for name, make in OTHERS.items()
    ),
    *(
        Case(
            "ConstrainedMap.match", f"2,000 of {name}", partial(query, "match", OTHERS[name], 2000)
        )
        for name in list(OTHERS)[1:8]
    ),
    *(
        Case(f"ConstrainedMap.{call}", label, partial(query, call, make, count))
        for call in ("predict", "match", "nearest", "novelty")
        for label, make, count in [
            ("one image of the figures", figures, 1),
            ("1,000 images of the figures", figures, 1000),
            ("one sample of 37 features", SMALL, 1),
        ]
    ),
    Case("ConstrainedMap.match", "5,929 images, shared charts", partial(query, "shared", figures)),
    Case(
        "ConstrainedMap.smooth",
        "1,000 frames of 37 features",
        partial(query, "smooth", SMALL, 1000),
    ),
    Case("constrained_map", "the orbit, geodesic", partial(fit, orbit, "geodesic")),
    Case("constrained_map", "5,000 × 37 float64, geodesic", partial(fit, SMALL, "geodesic")),
    *(
        Case(
            "ConstrainedMap.predict",
            f"{count:,} of the orbit, geodesic",
            partial(query, "predict", orbit, count, "geodesic"),
        )
        for count in (1, 1000)
    ),
    *(
        Case(
            f"metrics.{name}",
            f"{n:,} × {features:,} {np.dtype(dtype)}",
            partial(metric, name, n, features, dtype),
        )
        for name in ("foscttm", "label_transfer_accuracy")
        for n, features, dtype in [
            (100, 10, "f8"),
            (1047, 10, "f8"),
            (10_000, 3, "f8"),
            (5000, 76, "f4"),
            (3000, 1500, "f4"),
        ]
    ),
    *(
        Case("metrics.angular_error", f"{n:,} directions", partial(metric, "angular_error", n, 3))
        for n in (1, 2368, 1_000_000)
    ),
]
