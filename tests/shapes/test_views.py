import itertools
import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import viewfold as vf
from reference.subspace_procrustes import quadrature

EXTRINSIC = ["".join(s) for s in itertools.product("xyz", repeat=3) if s[0] != s[1] != s[2]]
SEQUENCES = EXTRINSIC + [sequence.upper() for sequence in EXTRINSIC]
PI = np.pi


def moments_of(rotations, weights=None):
    entries = rotations.reshape(-1, 9)
    weights = np.full(len(entries), 1 / len(entries)) if weights is None else weights
    return (entries.T * weights @ entries).reshape(3, 3, 3, 3)


def assert_integrates(sequence, ranges, measure):
    expected = moments_of(*quadrature(sequence, ranges, measure))
    actual = vf.Views.euler(sequence, ranges, measure=measure).moments
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("measure", ["haar", "angles"])
def test_every_sequence_agrees_with_quadrature(measure):
    assert len(SEQUENCES) == 24
    for sequence in SEQUENCES:
        assert_integrates(sequence, [(0.2, 1.9), (-0.4, 1.8), (-2.5, -0.3)], measure)


@pytest.mark.parametrize("sequence", ["yxz", "ZYZ"])
@pytest.mark.parametrize(
    "ranges",
    [
        [(-3 * PI / 4, 3 * PI / 4)] * 3,
        [0.3, (-PI, PI), (7.0, 9.0)],
        [0.3, (-9.0, -3.1), -1.0],
        [(-1, 2), 0, 0.5],
        [(-1, 2), PI / 2, 0.5],
        [0.1, 0.2, 0.3],
        *(
            [(0.3, 0.3 + width), (zero + start * width, zero + (start + 1) * width), 1.0]
            for zero in (0, PI / 2, -PI)
            for start in (0, -0.3, -1, 2)
            for width in (1e-9, 1e-5, 0.09)
        ),
    ],
)
def test_wide_pinned_and_narrow_ranges(sequence, ranges):
    assert_integrates(sequence, ranges, "haar")


def test_uniform_is_isotropic_like_any_full_haar_box():
    expected = np.eye(9).reshape(3, 3, 3, 3) / 3
    full = vf.Views.euler("XYZ", [(0, 360), (-90, 90), (-180, 180)], degrees=True)
    for views in (vf.Views.uniform(), full):
        np.testing.assert_allclose(views.moments, expected, rtol=0, atol=1e-15)


def test_discrete_and_mixture_weigh_their_parts(rng):
    rotations = Rotation.random(5000, random_state=0)
    weights = rng.random(5000)
    discrete = vf.Views.discrete(rotations, weights)
    expected = moments_of(rotations.as_matrix(), weights / weights.sum())
    np.testing.assert_allclose(discrete.moments, expected, rtol=0, atol=1e-14)

    box, one = vf.Views.euler("xyx", [(0, 1), (1, 2), 3]), vf.Views.discrete(rotations[0])
    mixed = vf.Views.mixture([vf.Views.mixture([discrete, box], [3, 1]), one])
    expected = (0.75 * expected + 0.25 * box.moments + moments_of(rotations[:1].as_matrix())) / 2
    np.testing.assert_allclose(mixed.moments, expected, rtol=0, atol=1e-14)


TURNS = Rotation.random(3, random_state=1).as_matrix()
DISTRIBUTIONS = [
    vf.Views.uniform(),
    vf.Views.euler("yxz", [(-2, 1), (-2.3, 2.0), (0, 1)]),
    vf.Views.euler("yxz", [(-2, 1), (-2.3, 2.0), (0, 1)], measure="angles"),
    vf.Views.euler("ZXZ", [0.4, (-0.5, 4), (1, 2)]),
    vf.Views.discrete(TURNS, [1, 0, 4]),
    vf.Views.mixture([vf.Views.discrete(TURNS), vf.Views.euler("xzy", [1, (0, 1), 0])], [1, 2]),
]


@pytest.mark.parametrize("views", DISTRIBUTIONS, ids=repr)
def test_samples_have_the_stated_moments(views):
    count = 200_000
    samples = views.sample(count, rng=0)
    np.testing.assert_allclose(moments_of(samples), views.moments, rtol=0, atol=3 / count**0.5)
    few = samples[:500]
    np.testing.assert_allclose(few @ few.transpose(0, 2, 1) - np.eye(3), 0, atol=1e-14)
    np.testing.assert_allclose(np.linalg.det(few), 1)


def test_a_narrow_range_is_sampled_by_its_vanishing_weight():
    tilts = vf.Views.euler("zxz", [0, (0, 1e-9), 0]).sample(20_000, rng=0)[:, 2, 1] / 1e-9
    assert 0 <= tilts.min() < tilts.max() <= 1
    assert tilts.mean() == pytest.approx(2 / 3, abs=0.01)


def test_sampling_follows_the_generator(rng):
    views = vf.Views.uniform()
    assert np.array_equal(views.sample(4, 7), views.sample(4, np.random.default_rng(7)))
    assert not np.array_equal(views.sample(4, rng), views.sample(4, rng))
    assert views.sample(0).shape == (0, 3, 3)


@pytest.mark.parametrize("views", DISTRIBUTIONS, ids=repr)
def test_views_pickle_exactly(views):
    copy = pickle.loads(pickle.dumps(views))
    assert repr(copy) == repr(views)
    assert np.array_equal(copy.moments, views.moments)
    assert np.array_equal(copy.sample(9, 0), views.sample(9, 0))


def test_many_turns_in_degrees_can_be_loaded_again():
    views = vf.Views.euler("yxz", [(800, 900), 0, 0], degrees=True)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(views)).moments, views.moments)


def test_rotations_may_be_rounded():
    rotations = Rotation.random(1000, random_state=0).as_matrix()
    exact = vf.Views.discrete(rotations).moments
    np.testing.assert_allclose(vf.Views.discrete(rotations.round(4)).moments, exact, atol=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vf.Views.euler("yxz", [0, (-90, 90), 0]), r"ranges\[1\].*degrees=True"),
        (lambda: vf.Views.euler("yxz", [(0, 361), 0, 0], degrees=True), r"ranges\[0\].*full turn"),
        (lambda: vf.Views.euler("yxz", [0, -30, 0]), r"ranges\[1\].*degrees=True"),
        (lambda: vf.Views.euler("yxz", [(85, 90), 0, 0]), r"ranges\[0\].*degrees=True"),
        (lambda: vf.Views.euler("yxz", [0, 0, (1, 0)]), r"ranges\[2\].*lower end first"),
        (lambda: vf.Views.euler("yxz", [0, np.nan, 0]), r"ranges\[1\] must be finite"),
        (lambda: vf.Views.euler("yxz", [0, (1, 2, 3), 0]), r"ranges\[1\] must be one angle"),
        (lambda: vf.Views.euler("yxz", [0, 0]), "three entries"),
        (lambda: vf.Views.euler("yXz", [0, 0, 0]), "sequence"),
        (lambda: vf.Views.euler("xxy", [0, 0, 0]), "sequence"),
        (lambda: vf.Views.euler("xy", [0, 0, 0]), "sequence"),
        (lambda: vf.Views.euler("xyz", [0, 0, 0], measure="flat"), "measure.*'haar'"),
        (lambda: vf.Views.discrete([np.eye(3), 2 * np.eye(3)]), r"rotations\[1\] is not a rot"),
        (lambda: vf.Views.discrete([np.eye(3), -np.eye(3)]), r"rotations\[1\].*reflection"),
        (lambda: vf.Views.discrete(TURNS * [1, np.nan, 1]), r"rotations\[0, 0, 1\] is NaN"),
        (lambda: vf.Views.discrete(TURNS[:, :2]), r"rotations must have the shape"),
        (lambda: vf.Views.discrete(TURNS[:0]), "rotations is empty"),
        (lambda: vf.Views.discrete(TURNS, [1, 2]), r"weights must have the shape \(3,\)"),
        (lambda: vf.Views.discrete(TURNS, [1, -2, 3]), r"weights\[1\] is -2"),
        (lambda: vf.Views.discrete(TURNS, [0, 0, 0]), "all zero"),
        (lambda: vf.Views.mixture([]), "views is empty"),
        (lambda: vf.Views.uniform().sample(-1), "count"),
        (lambda: vf.Views.uniform().sample(2.5), "count"),
    ],
)
def test_bad_views_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
