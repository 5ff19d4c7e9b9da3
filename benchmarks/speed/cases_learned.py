"""learn_map, against what scikit-learn needs just to describe X, and its result's queries."""

from functools import partial

import numpy as np
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.neighbors import NearestNeighbors

import viewfold as vf
from benchmarks.baselines import maps
from benchmarks.speed.cases_maps import (
    figures,
    orbit,
    orbit_as,
    same_points,
    same_rows,
    shuffled,
    table,
)
from benchmarks.speed.harness import Case, Contest


def sheets(n, features, dim, n_pairs, dtype=np.float64):
    """A manifold that winds too much for a kernel alone, so that the graph is built in earnest."""
    rng = np.random.default_rng(0)
    latent = rng.random((n, dim))
    waves = latent @ rng.normal(0, 1.2 * n_pairs ** (1 / dim), (dim, features))
    x = np.sin(waves + rng.uniform(0, 7, features)).astype(dtype)
    return shuffled(x, np.c_[latent, np.sin(3 * latent.sum(1))], n_pairs, dim, dim + 1)


def ltsa(task):
    embedding = LocallyLinearEmbedding(n_neighbors=10, n_components=2, method="ltsa")
    return embedding.set_params(random_state=0).fit_transform(table(task.x))


def brute_force_neighbours(task):
    return NearestNeighbors(n_neighbors=10, algorithm="brute").fit(task.x).kneighbors()


def dense_sketch(task):
    """Fewer candidates than ours, and told the dimension."""
    targets = table(task.y)[task.pairs[:, 1]]
    return maps.learned_map(table(task.x), task.pairs[:, 0], targets, task.dim)


def fit(make, rival) -> Contest:
    task = make()

    def beats_the_nearest_pair(ours, _):
        """The rivals answer other questions, so this checks that our time bought a good map."""
        x, y = table(task.x)[task.pairs[:, 0]], table(task.y)[task.pairs[:, 1]]
        distances = maps.squared_distances(x, x) + np.diag(np.full(len(x), np.inf))
        assert ours.loo_error < np.linalg.norm(y[distances.argmin(1)] - y, axis=1).mean()

    ours = partial(vf.learn_map, task.x, task.y, task.pairs)
    return Contest(ours, partial(rival, task), beats_the_nearest_pair)


class Predictor:
    """A fitted map's queries in NumPy, rebuilt from its report and its values on X."""

    def __init__(self, task, fitted):
        self.nodes, self.y = table(task.x), table(task.y)
        self.node_norms, self.y_norms = ((a * a).sum(1) / 2 for a in (self.nodes, self.y))
        self.kernel = next(c for c in fitted.candidates if c.kind == "kernel")
        self.centres = self.nodes[task.pairs[:, 0]].astype(float)  # wide kernels need the precision
        among, n = self.gaussian(self.centres), len(task.pairs)
        among += self.kernel.ridge * (1 - among.mean()) * np.eye(n)
        system = np.block([[among, np.ones((n, 1))], [np.ones(n), 0]])
        self.solved = self.kernel.share * np.linalg.inv(system)[:, :n] @ self.y[task.pairs[:, 1]]
        self.values = table(fitted.predict(task.x)) - self.kernel_part(self.nodes)

    def gaussian(self, x):
        distances = maps.squared_distances(x.astype(float, copy=False), self.centres)
        return np.exp(distances / (-2 * self.kernel.width**2))

    def kernel_part(self, x):
        return self.gaussian(x) @ self.solved[:-1] + self.solved[-1] if self.kernel.share else 0

    def predict(self, x):
        out = self.kernel_part(x)
        if self.kernel.share < 1:
            near = np.argpartition(self.node_norms - x @ self.nodes.T, 10, 1)[:, :10]
            offsets = self.nodes[near] - x[:, None]
            grams = offsets @ offsets.transpose(0, 2, 1) * (1 + 0.02 * np.eye(10))
            weights = np.linalg.solve(grams, np.ones((len(x), 10, 1)))
            out = out + (weights * self.values[near]).sum(1) / weights.sum(1)
        return out

    def match(self, x):
        return (self.predict(x).astype(self.y.dtype) @ self.y.T - self.y_norms).argmax(1)


def query(call, make, count) -> Contest:
    task = make()
    ours = vf.learn_map(task.x, task.y, task.pairs)
    theirs = Predictor(task, ours)
    x = task.x[:count] + np.float32(0.001)
    return Contest(
        lambda: getattr(ours, call)(x),
        lambda: getattr(theirs, call)(table(x)),
        same_points if call == "predict" else same_rows,
    )


CASES = [
    Case("learn_map", "the orbit, against LTSA", partial(fit, orbit, ltsa), 4),
    *(
        Case(
            "learn_map",
            f"100,000 × 64 on a {dim}-D manifold, 500 pairs, against brute-force neighbours",
            partial(fit, partial(sheets, 100_000, 64, dim, 500), brute_force_neighbours),
            target,
        )
        for dim, target in [(2, 0.5), (4, None)]
    ),
    Case("learn_map", "the figures, against LTSA", partial(fit, figures, ltsa)),
    Case(
        "learn_map",
        "the orbit as uint8",
        partial(fit, partial(orbit_as, lambda x: (255 * x).astype(np.uint8)), dense_sketch),
    ),
    *(
        Case(
            "learn_map",
            f"{n:,} × {features:,} {np.dtype(dtype)}, {dim}-D, {n_pairs} pairs",
            partial(fit, partial(sheets, n, features, dim, n_pairs, dtype), dense_sketch),
        )
        for n, features, dim, n_pairs, dtype in [
            (72, 1024, 1, 8, "f4"),
            (501, 3, 2, 21, "f8"),
            (2000, 37, 3, 100, "f8"),
            (1500, 10_000, 2, 75, "f4"),
            (3000, 33, 2, 1000, "f8"),
        ]
    ),
    *(
        Case(f"LearnedMap.{call}", f"{count:,} of {name}", partial(query, call, make, count))
        for call in ("predict", "match")
        for name, make in [("the orbit", orbit), ("the figures", figures)]
        for count in (1, 2000)
    ),
]
