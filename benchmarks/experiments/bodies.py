"""What the experiments on bodies share: their views, their error, and the curves of Figure 3."""

import numpy as np

import viewfold as vf

YAW_AND_PITCH = vf.Views.euler("yxz", [(-90, 90), (-90, 90), 0], degrees=True, measure="angles")
VIEW_COUNTS = (1, 2, 3, 5, 10, 20, 30, 50, 100)
TABLED_COUNTS = (1, 3, 10, 30, 100)
TEST_VIEWS = 300


def standardised(bodies):
    return vf.skeleton.unit_torso(vf.skeleton.face_camera(bodies))


def seen_from(shapes, rotations):
    """Every 3-D shape under every rotation, as 2-D shapes."""
    flat = shapes.reshape(-1, 3) @ rotations[:, :2].transpose(0, 2, 1)
    return flat.reshape(-1, shapes.shape[-2], 2)


def error(model, shapes):
    return model.project(shapes).error.mean()


def split(sequences, n_train, n_test, rng):
    chosen = standardised(rng.permutation(sequences)[: n_train + n_test])
    return np.concatenate(chosen[:n_train]), np.concatenate(chosen[n_train:])


def sweep(sequences, n_train, n_test, continuous, discrete, repeats, rng):
    """Return each method's test error, (repeats, VIEW_COUNTS), on splits and views drawn anew.

    `continuous` maps names to fit(shapes, views), and `discrete` to fit(shapes, rotations).
    """
    errors = {name: np.empty((repeats, len(VIEW_COUNTS))) for name in discrete | continuous}
    for repeat in range(repeats):
        train, test = split(sequences, n_train, n_test, rng)
        test = seen_from(test, YAW_AND_PITCH.sample(TEST_VIEWS, rng))
        rotations = YAW_AND_PITCH.sample(max(VIEW_COUNTS), rng)
        for name, fit in continuous.items():
            errors[name][repeat] = error(fit(train, YAW_AND_PITCH), test)
        for name, fit in discrete.items():
            errors[name][repeat] = [error(fit(train, rotations[:r]), test) for r in VIEW_COUNTS]
    return errors


def tabulate(report, name, errors, source):
    columns = [VIEW_COUNTS.index(count) for count in TABLED_COUNTS]
    rows = {
        method: [f"{1e3 * e.mean():#.4g} ± {1e3 * e.std() / 2:.2f}" for e in each.T[columns]]
        for method, each in errors.items()
    }
    repeats = len(next(iter(errors.values())))
    caption = f"Error × 1000: mean ± half a standard deviation of {repeats} repeats."
    header = ["Training views", *map(str, TABLED_COUNTS)]
    report.table(name, header, rows, f"{caption} Data: {source}.")


def draw_curves(ax, errors, title):
    """The first method is the continuous one."""
    for (name, each), style in zip(errors.items(), ("C0-", "C1o-", "k:"), strict=False):
        mean, half = each.mean(0), each.std(0) / 2
        [line] = ax.plot(VIEW_COUNTS, mean, style, label=name, markersize=4)
        ax.fill_between(VIEW_COUNTS, mean - half, mean + half, fc=line.get_color(), alpha=0.12)
    ax.set(xscale="log", xlabel="training views", ylabel="mean squared error", title=title)
    ax.set_xticks(TABLED_COUNTS, map(str, TABLED_COUNTS))
    ax.legend(frameon=False)
