"""The containers in which users hold their shapes."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import viewfold as vf
from shapes.shape_samples import VIEWS, assert_same_model, deforming

SHAPES = deforming(30, 8)
GAPPY = SHAPES.copy()
GAPPY[::3, 2] = np.nan
MASKED = np.ma.masked_array(np.nan_to_num(GAPPY, nan=9999), np.isnan(GAPPY))


def frames():
    pandas = pytest.importorskip("pandas")
    return [pandas.DataFrame(shape).astype("Float64") for shape in GAPPY]


@pytest.mark.parametrize(
    "container",
    [
        lambda: list(MASKED),
        lambda: [list(shape) for shape in MASKED],
        lambda: iter(MASKED),
        lambda: [MASKED[:7], MASKED[:0], MASKED[7:]],
        lambda: dict(enumerate(GAPPY)).values(),
        lambda: np.where(np.isnan(GAPPY), None, GAPPY).tolist(),
        lambda: pytest.importorskip("dask.array").from_array(MASKED, asarray=False, chunks=7),
        lambda: pytest.importorskip("pandas").Series(list(MASKED)),
        frames,
        lambda: iter(frames()),
    ],
)
def test_gaps_stay_gaps_in_any_container(container):
    assert_array_equal(vf.gpa(container()).aligned, vf.gpa(GAPPY).aligned)
    assert_array_equal(vf.complete(container()), vf.complete(GAPPY))
    with pytest.raises(ValueError, match="is NaN"):
        vf.cspa(container(), VIEWS)


def test_sgpa_pca_takes_chunks():
    flat = GAPPY[..., :2]
    assert_same_model(vf.sgpa_pca(iter(np.split(flat, 3)), 3), vf.sgpa_pca(flat, 3), 0)


def test_a_transformer_keeps_the_masks_of_a_list():
    pytest.importorskip("sklearn")
    aligned = vf.estimators.ProcrustesTransformer().fit_transform(list(MASKED))
    assert_array_equal(aligned, vf.gpa(GAPPY).aligned.reshape(30, -1))


def test_a_transformer_refuses_a_table_of_all_x_then_all_y():
    pandas, _ = pytest.importorskip("pandas"), pytest.importorskip("sklearn")
    columns = [f"{axis}{number}" for number in range(8) for axis in "xyz"]
    table = pandas.DataFrame(SHAPES.reshape(30, -1), columns=columns)
    transformer = vf.estimators.ProcrustesTransformer(dims=3).fit(table)
    with pytest.raises(ValueError, match=r"starts with \['x0', 'x1'\]"):
        transformer.fit(table[sorted(columns)])


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ([*SHAPES[:4], SHAPES[4, :5]], r"shapes\[4\] has the shape \(5, 3\), but shapes\[0\] has"),
        ([[[0, 0], [1, 1]], [[0, 0], [1]]], r"shapes\[1\]\[1\] has the shape \(1,\)"),
        ([SHAPES, SHAPES[:, :5]], r"chunk 1: shapes must have the shape \(n, 8, 3\)"),
        (iter([]), "shapes is empty"),
        (None, "array of numbers; got NoneType"),
        (vf.ShapeMoments(SHAPES), "array of numbers; got ShapeMoments"),
    ],
)
def test_what_does_not_fit_is_named(shapes, message):
    with pytest.raises(ValueError, match=message):
        vf.gpa(shapes)


def test_names_from_files_are_kept_and_their_order_is_held_to(tmp_path):
    np.save(tmp_path / "solid.npy", SHAPES)
    np.save(tmp_path / "flat.npy", SHAPES[..., :2])
    solid, flat = (vf.io.read_landmarks(tmp_path / name) for name in ("solid.npy", "flat.npy"))
    backward = solid.names[::-1]
    fit, model = vf.gpa(flat), vf.cspa(solid, VIEWS)
    assert fit.names == model.names == vf.sgpa_pca(flat).names == solid.names
    for call in (fit.align, fit.project, fit.pca().project, model.project, model.reconstruct):
        call(flat)
        with pytest.raises(ValueError, match="in another order"):
            call(flat.select(backward))
    for call in (vf.gpa, vf.ShapeMoments):
        with pytest.raises(ValueError, match=r"chunk 1: .* in another order"):
            call([solid, solid.select(backward)])
    with pytest.raises(ValueError, match="in another order"):
        vf.gpa(solid, names=backward)
    with pytest.raises(ValueError, match="got a set"):
        vf.gpa(SHAPES, names=set(backward))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_aligned_shapes_come_back_from_other_processes(dtype):
    placed = vf.gpa(SHAPES).project(GAPPY.astype(dtype))
    copy = pickle.loads(pickle.dumps(placed))
    for field in ("aligned", "linear", "translations", "sizes", "distances", "rotations"):
        assert_array_equal(getattr(copy, field), getattr(placed, field), strict=True)


def test_a_result_is_not_built_from_an_array():
    with pytest.raises(TypeError, match="Views is not called directly"):
        vf.Views(np.eye(3))
