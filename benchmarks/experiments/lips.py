"""Experiment 6: lips seen by two cameras."""

import numpy as np
from scipy.ndimage import map_coordinates

import viewfold as vf
from benchmarks.baselines.maps import squared_distances
from benchmarks.experiments import methods
from benchmarks.experiments.data import Data
from benchmarks.experiments.report import new_figure

PAIRS, CLIP = 45, 30  # a clip is so many consecutive frames


def filmed(video, height, width, warp):
    """Resample each frame through a 2×3 `warp` of coordinates that run from -1 to 1."""
    grid = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), 1, indexing="ij")
    where = (np.tensordot(warp, grid, 1)[..., 0].T + 1) / 2 * (np.array(video.shape[1:]) - 1)
    return np.stack([map_coordinates(frame, where.T, order=1, mode="nearest") for frame in video])


def two_cameras(video):
    """The second is closer, tilted, sheared, off centre and darker. The sizes are the paper's."""
    first = filmed(video, 50, 53, np.eye(2, 3))
    return first, filmed(video, 45, 45, [[0.8, 0.12, 0.05], [-0.08, 0.78, -0.05]]) ** 1.6


def recordings(n_frames, n_clips, rng):
    """Return the frames of X and of Y, and the pairs. Only the paired frames are in both sets."""
    paired = rng.choice(n_frames, PAIRS, replace=False)
    others = np.delete(np.arange(n_frames), paired)
    clips = rng.permutation(others[: len(others) // CLIP * CLIP].reshape(-1, CLIP))
    in_x, in_y = (np.append(each, paired) for each in np.split(clips[: 2 * n_clips], 2))
    order, last = rng.permutation(len(in_y)), np.arange(len(in_x) - PAIRS, len(in_x))
    return in_x, in_y[order], np.column_stack([last, order.argsort()[last]])


def scores(predicted, rows, truth, distances):
    """`distances` holds the mean squared difference from each true image to each of Y."""
    reached = distances[np.arange(len(rows)), rows]
    return [
        100 * np.sqrt(np.square(predicted - truth).mean((1, 2))).mean(),
        100 * np.sqrt(reached).mean(),
        100 * np.mean(distances < reached[:, None]),
    ]


def one_draw(first, second, n_clips, rng):
    in_x, in_y, pairs = recordings(len(first), n_clips, rng)
    X, Y, truth = first[in_x], second[in_y], second[in_x[:-PAIRS]]
    distances = squared_distances(methods.flat(truth), methods.flat(Y)) / Y[0].size
    answers = {
        name: (mapping.predict(X[:-PAIRS]), mapping.match(X[:-PAIRS]))
        for name, mapping in methods.fit_all(X, Y, pairs, dim=2).items()
    }
    best, chance = distances.argmin(1), rng.integers(len(Y), size=len(truth))
    answers |= {"The best frame of Y": (Y[best], best), "A random frame": (Y[chance], chance)}
    return {name: scores(*answer, truth, distances) for name, answer in answers.items()}


def draw_rows(report, source, first, second, n_clips, rng):
    """Figure 8, by the paper's algorithm: every fifth frame of two clips."""
    in_x, in_y, pairs = recordings(len(first), n_clips, rng)
    mapping = vf.constrained_map(first[in_x], second[in_y], pairs, dim=2)
    shown = in_x[: 2 * CLIP : 5]
    figure, ax = new_figure(9, 3)
    vf.plot.matches(mapping, first[shown], second[in_y], truth=second[shown], ax=ax)
    report.figure("lips", figure, shows_samples_of=source)


def run(data, report, rng, quick):
    n_clips, draws = (4, 1) if quick else (30, 10)
    cameras = two_cameras(data.mouths.values[: 300 if quick else None])
    results = [one_draw(*cameras, n_clips, rng) for _ in range(draws)]
    rows = {name: methods.mean_and_deviation([r[name] for r in results]) for name in results[0]}
    header = ["Method", "Error of the prediction", "Error of the match", "Better frames in Y, %"]
    caption = (
        "Root mean square error, in percent of the grey range: mean ± standard deviation of "
        f"{draws} draws of two sets of {n_clips * CLIP} frames. Data: {data.mouths}."
    )
    report.table("lips", header, rows, caption)
    draw_rows(report, data.mouths, *cameras, n_clips, rng)
    if data.mouths.is_real:
        stand_in = Data().mouths
        draw_rows(report, stand_in, *two_cameras(stand_in.values), n_clips, rng)
