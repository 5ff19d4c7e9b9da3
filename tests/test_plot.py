import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import viewfold as vf
from viewfold.skeleton import EDGES

plt.switch_backend("agg")
NOT_MATH = r"$\nonsense{_$"


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def bodies():
    return vf.datasets.moving_skeleton(300)


@pytest.fixture(scope="module")
def model(bodies):
    return vf.cspa(bodies, vf.Views.uniform(), 6)


@pytest.fixture(scope="module")
def images():
    return vf.datasets.orbit(120, size=10).images


@pytest.fixture(scope="module")
def mapping(images):
    pairs = [(i, 119 - i) for i in range(0, 120, 6)]
    return vf.constrained_map(images, images[::-1, 2:] * 3, pairs, dim=2)


def drawn(ax, label):
    [line] = [line for line in ax.lines if line.get_label() == label]
    return line.get_xydata()


def normalised(points):
    centred = points - points.mean(axis=0)
    return centred / np.linalg.norm(centred)


def test_each_plot_draws_into_given_axes_and_nowhere_else(bodies, model, images, mapping):
    plots = {
        "shapes": (bodies[:3],),
        "reconstructions": (bodies[0], bodies[1]),
        "aligned": (vf.gpa(bodies),),
        "modes": (model,),
        "variance": (model,),
        "views": (vf.Views.uniform(),),
        "strip": ({"a": images[:2]},),
        "matches": (mapping, images[:2], images[:, 2:]),
        "chart": (mapping, 3),
    }
    assert set(plots) == set(vf.plot.__all__)
    figure = Figure(dpi=30)
    for ax, (name, arguments) in zip(figure.subplots(3, 3).flat, plots.items(), strict=True):
        assert getattr(vf.plot, name)(*arguments, ax=ax) is ax
        assert ax.has_data()
    figure.draw_without_rendering()
    assert len(figure.axes) == 9
    assert not plt.get_fignums()


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_shapes_keep_their_form_and_do_not_overlap(bodies, unit):
    ax = vf.plot.shapes(unit * bodies[:50:10], edges=EDGES, plane="zy", columns=5)
    segments, points = (line.get_xydata() for line in ax.lines)
    points = points.reshape(5, 14, 2)
    assert_allclose(normalised(points[3]), normalised(bodies[30][:, [2, 1]]), atol=1e-12)
    assert (points[1:, :, 0].min(axis=1) > points[:-1, :, 0].max(axis=1)).all()
    assert_allclose(segments.reshape(5, -1, 3, 2)[:, :, :2], points[:, np.array(EDGES)])


def test_modes_move_by_the_stated_deviations(model):
    ax = vf.plot.modes(model, [2], deviations=1.5)
    for sign, label in ((-1, "−1.5 s.d."), (1, "+1.5 s.d.")):
        expected = model.synthesize(sign * model.limits(1.5) * np.eye(6)[2])
        assert_allclose(normalised(drawn(ax, label)), normalised(expected), atol=1e-12)
    assert ax.texts[0].get_text().startswith("mode 3")


def test_modes_and_variance_take_a_3d_pca(bodies):
    pca = vf.gpa(bodies).pca(3)
    assert len(vf.plot.modes(pca, 10, plane="zy").texts) == 3
    ax = vf.plot.variance(pca)
    assert_allclose([bar.get_height() for bar in ax.patches], 100 * pca.explained_variance_ratio)
    assert_allclose(ax.lines[0].get_ydata()[-1], 100 * pca.explained_variance_ratio.sum())


def test_reconstructions_stay_in_register_and_ring_what_was_hidden(bodies):
    truth = bodies[0, :, :2].copy()
    fitted = truth + np.array([0.2, 0])
    truth[1] = np.nan
    ax = vf.plot.reconstructions(truth, fitted, hidden=np.arange(14) == 5)
    both = np.vstack([drawn(ax, "truth")[2:], drawn(ax, "reconstruction")])
    assert_allclose(normalised(both), normalised(np.vstack([truth[2:], fitted])), atol=1e-12)
    assert_allclose(drawn(ax, "hidden"), drawn(ax, "reconstruction")[[1, 5]])


def test_reconstructions_of_several_models_share_a_panel(bodies):
    truth, first, second = bodies[[0, 50, 100], :, :2]
    ax = vf.plot.reconstructions(truth, {"first": first, NOT_MATH: second})
    all_three = np.vstack([drawn(ax, label) for label in ("truth", "first", NOT_MATH)])
    assert_allclose(
        normalised(all_three), normalised(np.vstack([truth, first, second])), atol=1e-12
    )
    ax.figure.canvas.draw()
    with pytest.raises(ValueError, match="1 to 4 models"):
        vf.plot.reconstructions(truth, {})


def test_aligned_shows_every_point_in_the_fits_units(bodies):
    fit = vf.gpa(bodies[:20], transform="rigid")
    *clouds, _, reference = (line.get_xydata() for line in vf.plot.aligned(fit).lines)
    assert_allclose(np.sort(np.vstack(clouds), 0), np.sort(fit.aligned[..., :2].reshape(-1, 2), 0))
    assert_allclose(reference, fit.reference[:, :2])


def test_views_shows_the_camera_from_the_shape():
    # Turning the shape by 30° about y brings its -x side toward the camera; tipping it forward
    # about x shows its top.
    ax = vf.plot.views(vf.Views.euler("yxz", [30, 20, 10], degrees=True))
    assert_allclose(ax.collections[0].get_offsets(), [[-30, np.sin(np.radians(20))]])
    assert_allclose(ax.collections[0].get_array(), [10])
    upright = vf.plot.views(vf.Views.euler("yxz", [(-1, 1), (-1, 1), 0]))
    assert upright.collections[0].get_array() is None


def test_matches_shows_queries_predictions_and_their_matches(mapping, images):
    Y, queries = images[::-1, 2:] * 3, images[[7, 50]]
    ax = vf.plot.matches(mapping, queries, Y, truth=Y[[112, 69]])
    labels = [label.get_text() for label in ax.get_yticklabels()]
    assert labels == ["query", "predicted", "matched", "truth"]
    matched = Y[mapping.match(queries)]
    expected = np.clip((mapping.predict(queries) - matched.min()) / np.ptp(matched), 0, 1)
    assert_allclose(ax.images[3].get_array()[..., 0], expected[1], atol=1e-6)
    assert_allclose(ax.images[5].get_array()[..., 0] * np.ptp(matched) + matched.min(), matched[1])


def test_strip_takes_colour_and_blank_images():
    red = np.zeros((1, 2, 2, 3), np.uint8) + np.uint8([255, 0, 0])
    ax = vf.plot.strip({"red": red, "blank": np.ones((2, 3, 5))})
    assert_allclose(ax.images[0].get_array(), red[0] / 255)
    assert len(ax.images) == 3


@pytest.mark.parametrize("side", ["X", "Y"])
def test_chart_shows_its_samples_coordinates(mapping, images, side):
    ax = vf.plot.chart(mapping, 4, side=side, images=images)
    if side == "X":
        expected = mapping.chart_coordinates(images[(mapping.charts == 4).any(axis=1)], 4)
    else:
        expected = mapping.y_coordinates[mapping.y_charts == 4]
    assert_allclose(np.sort(ax.collections[0].get_offsets(), 0), np.sort(expected, 0), atol=1e-5)
    assert any(inset.images for inset in ax.child_axes)


def test_a_chart_of_one_dimension_is_drawn_against_its_weights():
    t = np.linspace(0, 1, 21)
    mapping = vf.constrained_map(np.c_[t, t], t, [(0, 0), (10, 10), (20, 20)], dim=1)
    assert vf.plot.chart(mapping, 1).get_ylabel() == "weight"


def test_users_text_stays_text(bodies, images):
    names = [NOT_MATH] * 14
    for ax in (
        vf.plot.shapes(bodies[0], names=names, titles=[NOT_MATH]),
        vf.plot.aligned(vf.gpa(bodies[:5]), names=names),
        vf.plot.strip({NOT_MATH: images[:1]}),
    ):
        ax.figure.draw_without_rendering()  # mathtext would raise here
        assert NOT_MATH in [text.get_text() for text in (*ax.texts, *ax.get_yticklabels())]


def test_bad_input_is_named(bodies, model, mapping, images):
    for message, plot in {
        r"edges\[1\] is \[2, 14\]": lambda: vf.plot.shapes(bodies[0], edges=[(0, 1), (2, 14)]),
        "names must hold": lambda: vf.plot.shapes(bodies[0], names=["a"]),
        "titles must hold": lambda: vf.plot.shapes(bodies[:2], titles=["a"]),
        "plane must be": lambda: vf.plot.modes(model, plane="xz"),
        "1 to 400": lambda: vf.plot.shapes(np.tile(bodies, (2, 1, 1))),
        "must be finite": lambda: vf.plot.shapes([[np.inf, 0]]),
        "same shape": lambda: vf.plot.reconstructions(bodies[:2], bodies[:3]),
        "hidden must be": lambda: vf.plot.reconstructions(bodies[0], bodies[0], hidden=[3]),
        "from 0 to 5; got 6": lambda: vf.plot.modes(model, [6]),
        "no components": lambda: vf.plot.variance(vf.cpa(bodies, vf.Views.uniform())),
        "Y must be the second set": lambda: vf.plot.matches(mapping, images[:2], images),
        "index must be": lambda: vf.plot.chart(mapping, -1),
        "each of directions": lambda: vf.plot.chart(mapping, 0, directions=(0, 2)),
    }.items():
        with pytest.raises(ValueError, match=message):
            plot()
