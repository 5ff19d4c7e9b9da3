import pickle

import numpy as np
import pytest

import viewfold as vf
from benchmarks.speed.harness import peak_bytes
from shapes.shape_samples import VIEWS, assert_close, assert_same_model, deforming
from viewfold import _core

SHAPES = deforming(2500, 14)
MODEL = vf.cspa(SHAPES, VIEWS, 6)


def test_moments_are_those_of_the_centred_shapes():
    moments, centred = vf.ShapeMoments(SHAPES), SHAPES - SHAPES.mean(1, keepdims=True)
    assert (moments.n_shapes, moments.n_landmarks) == (2500, 14)
    assert_close(moments.mean, centred.mean(0), 1e-13)
    assert_close(moments.second_moment, np.tensordot(centred, centred, (0, 0)) / 2500, 1e-13)


def test_moments_add_pickle_and_save(tmp_path):
    parts = [
        pickle.loads(pickle.dumps(vf.ShapeMoments(part))) for part in np.split(SHAPES, [1, 70])
    ]
    total = sum(parts)
    assert parts[0].n_shapes == 1
    assert_same_model(vf.cspa(total, VIEWS, 6), MODEL)
    total.save(tmp_path / "moments.vf")
    assert_same_model(vf.cspa(vf.load(tmp_path / "moments.vf"), VIEWS), vf.cspa(total, VIEWS), 0)


def through_one_buffer(shapes):
    buffer = np.empty_like(shapes[0])
    for buffer[:] in shapes:
        yield buffer


@pytest.mark.parametrize(
    "source",
    [
        lambda: np.split(SHAPES, [0, 700, 700, 701]),
        lambda: iter(np.split(SHAPES, 5)),
        lambda: [vf.ShapeMoments(SHAPES[:9]), SHAPES[9:]],
        lambda: through_one_buffer(SHAPES),
        lambda: through_one_buffer(SHAPES.reshape(5, 500, 14, 3)),
        lambda: through_one_buffer(SHAPES.reshape(500, 5, 14, 3)),
        lambda: map(tuple, SHAPES),
        lambda: iter(SHAPES.tolist()),
        lambda: SHAPES.tolist(),
        lambda: list(SHAPES),
        lambda: np.asfortranarray(SHAPES),
        lambda: np.tile(SHAPES, (12, 1, 1)).astype(">f8"),
        lambda: np.ma.masked_invalid(SHAPES),
    ],
)
def test_every_source_gives_the_same_model(source):
    assert_same_model(vf.cspa(source(), VIEWS, 6), MODEL)


def test_small_chunks_do_not_each_cost_a_matrix(monkeypatch):
    additions, plus = [], _core.ShapeMoments.plus
    monkeypatch.setattr(_core.ShapeMoments, "plus", lambda *two: additions.append(1) or plus(*two))
    assert vf.ShapeMoments(iter(np.tile(SHAPES, (8, 1, 1)).reshape(-1, 4, 14, 3))).n_shapes == 20000
    assert len(additions) == 1


def test_memory_maps(tmp_path):
    np.save(tmp_path / "shapes.npy", SHAPES)
    assert_same_model(vf.cspa(np.load(tmp_path / "shapes.npy", mmap_mode="r"), VIEWS, 6), MODEL, 0)


def test_a_bad_option_does_not_use_up_a_stream():
    chunks = iter(np.split(SHAPES, 5))
    with pytest.raises(TypeError):
        vf.cspa(chunks, "uniform")
    assert vf.ShapeMoments(chunks).n_shapes == 2500


def with_nan():
    shapes = SHAPES.copy()
    shapes[1203, 4, 1] = np.nan
    return shapes


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            np.split(with_nan(), 5),
            r"chunk 2, which starts at shape 1000: shapes\[203, 4, 1\] is NaN",
        ),
        (iter(with_nan()), r"chunk 1203, which starts at shape 1203: shapes\[0, 4, 1\] is NaN"),
        ([SHAPES[:2], SHAPES[:2, :9]], "chunk 1.*9 landmarks to shapes of 14"),
        ([SHAPES, SHAPES[:, :9]], "chunk 1.*9 landmarks to shapes of 14"),
        ([SHAPES, SHAPES[..., :2]], "chunk 1.*must have the shape"),
        (iter([]), "shapes is empty"),
        (iter(["walk.bvh"]), "chunk 0.*real numbers"),
        (np.zeros((1, 4097, 3)), "at most 4096"),
    ],
)
def test_bad_streams_are_refused(source, message):
    with pytest.raises(ValueError, match=message):
        vf.ShapeMoments(source)


def test_a_dask_array_is_reduced_on_the_cluster():
    distributed = pytest.importorskip("distributed")
    array = pytest.importorskip("dask.array")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        shapes = array.from_array(SHAPES, chunks=((0, *[125] * 20), 5, 3))
        assert_same_model(vf.cspa(shapes, VIEWS, 6), MODEL)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
        assert sum(done.values()) > 20
        with pytest.raises(ValueError, match=r"chunk 2: shapes\[203, 4, 1\] is NaN"):
            vf.ShapeMoments(array.from_array(with_nan(), chunks=500))


@pytest.mark.measures_memory
@pytest.mark.parametrize(
    ("source", "most_megabytes"),
    [
        (lambda: (SHAPES for _ in range(4000)), 4),  # ten million frames
        (lambda: np.broadcast_to(SHAPES[0], (1_000_000, 14, 3)), 16),
        (lambda: np.tile(deforming(10, 10_000), (30, 1, 1)), 40),
    ],
)
def test_memory_stays_small_beside_the_shapes(source, most_megabytes):
    shapes = source()
    peak = peak_bytes(lambda: vf.cspa(shapes, VIEWS, 2))
    if peak is None:
        pytest.skip("peak memory is measured through Linux's /proc")
    assert peak < most_megabytes * 1e6
