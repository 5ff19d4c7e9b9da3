"""What must not change an alignment."""

import numpy as np
import pytest
from specimens import (
    assert_close,
    both_dims,
    every_variant,
    gram,
    moved,
    on_each_thread_count,
    population,
    rotations,
    with_and_without_gaps,
)

import viewfold as vf

pytestmark = [every_variant, both_dims, with_and_without_gaps]


@pytest.fixture
def shapes(rng, dims, missing):
    return population(rng, 23, 17, dims, missing=missing)


def test_scale(shapes, variant):
    fit = vf.gpa(shapes, **variant)
    keeps_units = variant["transform"] == "rigid" or variant.get("space") == "data"
    for factor in (1e-60, 1e-30, 1e30, 1e60):
        scaled, unit = vf.gpa(factor * shapes, **variant), factor if keeps_units else 1
        assert_close(scaled.aligned, unit * fit.aligned)
        assert_close(scaled.distances, unit * fit.distances)
        assert_close(scaled.sizes, factor * fit.sizes)


def test_translation_costs_only_the_rounding_of_the_input(rng, shapes, variant, dims):
    offsets = 1e8 * rng.normal(size=(23, 1, dims))
    far = shapes + offsets
    assert_close(vf.gpa(far, **variant).aligned, vf.gpa(far - offsets, **variant).aligned, 1e-7)


def test_a_common_rotation_turns_the_result(rng, shapes, variant, dims):
    turn = rotations(rng, 1, dims)[0]
    assert_close(vf.gpa(shapes @ turn, **variant).aligned, vf.gpa(shapes, **variant).aligned @ turn)


def test_each_shape_may_be_moved(rng, shapes, variant):
    family = "rigid" if variant.get("space") == "data" else variant["transform"]
    fit, other = vf.gpa(shapes, **variant), vf.gpa(moved(rng, shapes, family), **variant)
    assert_close(other.distances, fit.distances)
    assert_close(gram(other.reference), gram(fit.reference))


def test_order_of_shapes_and_landmarks(rng, shapes, variant):
    rows, columns = rng.permutation(23), rng.permutation(17)
    fit = vf.gpa(shapes, **variant)
    assert_close(vf.gpa(shapes[:, columns], **variant).aligned, fit.aligned[:, columns])
    other = vf.gpa(shapes[rows], **variant)
    assert_close(other.distances, fit.distances[rows])
    assert_close(gram(other.reference), gram(fit.reference))


def test_storage(shapes, variant):
    single = shapes.astype(np.float32)
    expected = vf.gpa(single.astype(np.float64), **variant)
    assert_close(vf.gpa(single, **variant).reference, expected.reference)
    strided = np.asfortranarray(single.astype(np.float64))
    strided.flags.writeable = False
    np.testing.assert_array_equal(vf.gpa(strided, **variant).aligned, expected.aligned)


@pytest.mark.parametrize("size", [(1500, 21), (50, 2100)])
def test_threads(rng, variant, dims, missing, size):
    shapes = population(rng, *size, dims, missing=missing)
    alone, together = on_each_thread_count(lambda: vf.gpa(shapes, **variant))
    assert together.aligned.tobytes() == alone.aligned.tobytes()
