import numpy as np
import pytest
from specimens import both_dims, every_variant, moved, population, with_and_without_gaps

import viewfold as vf


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transform": "Rigid"}, "transform must be one of 'similarity', 'rigid', 'affine'"),
        ({"space": "shape"}, "space must be one of"),
        ({"weights": [1, 2]}, r"weights must have the shape \(6,\)"),
        ({"weights": []}, r"weights must have the shape \(6,\)"),
        ({"weights": [1, 1, -1, 1, 1, 1]}, r"weights\[2\] is -1"),
        ({"weights": [1, np.nan, 1, 1, 1, 1]}, r"weights\[1\] is nan"),
        ({"weights": [1, 0, 0, 0, 0, 0]}, "at least 2 weights must be positive"),
        ({"weights": [1, 1, 0, 0, 0, 0], "transform": "affine"}, "at least 3 weights"),
        ({"names": ["a", "b"]}, "one name for each of the 6"),
        ({"tolerance": 0}, "tolerance must lie between"),
        ({"max_iterations": 0}, "max_iterations must be at least 1"),
    ],
)
def test_bad_options(rng, options, message):
    with pytest.raises(ValueError, match=message):
        vf.gpa(rng.normal(size=(4, 6, 2)), **options)


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((5, 2), r"\(n, landmarks, 2 or 3\)"),
        ((4, 5, 4), r"\(n, landmarks, 2 or 3\)"),
        ((0, 5, 2), "shapes is empty"),
        ((4, 1, 2), "at least 2 landmarks"),
    ],
)
def test_bad_extents(rng, shape, message):
    with pytest.raises(ValueError, match=message):
        vf.gpa(rng.normal(size=shape))


def test_query_of_other_landmarks(rng):
    with pytest.raises(ValueError, match=r"shapes must have the shape \(6, 2\)"):
        vf.gpa(rng.normal(size=(4, 6, 2))).align(rng.normal(size=(4, 7, 2)))


@pytest.mark.parametrize(("factor", "message"), [(1e200, "too large"), (1e-100, "too small")])
def test_sizes_out_of_range(rng, factor, message):
    shapes = population(rng, 5, 6, 3)
    shapes[3] *= factor
    with pytest.raises(ValueError, match=rf"shapes\[3\] is {message}"):
        vf.gpa(shapes)


@every_variant
@both_dims
def test_too_few_visible_landmarks(rng, variant, dims):
    least = dims + (variant["transform"] == "affine")
    shapes = population(rng, 9, 8, dims)
    shapes[6, least:] = np.nan
    vf.gpa(shapes, **variant)
    message = rf"shapes\[6\] has too few visible .*: {least - 1}, .* at least {least}"
    with pytest.raises(ValueError, match=message):
        vf.gpa(shapes, weights=[0, *[1] * 7], **variant)
    shapes[6, 0] = np.nan
    with pytest.raises(ValueError, match=message):
        vf.gpa(shapes, **variant)


@every_variant
def test_a_landmark_that_is_never_seen(rng, variant):
    shapes = population(rng, 9, 8, 2)
    shapes[:, 3] = np.nan
    with pytest.raises(ValueError, match="landmark 3 is missing from all"):
        vf.gpa(shapes, **variant)


@every_variant
@both_dims
def test_groups_that_hang_on_a_hinge(rng, variant, dims):
    shapes = population(rng, 8, 16, dims)
    shapes[:5, 10:] = shapes[5:, : 11 - dims] = np.nan
    with pytest.raises(ValueError, match=r"shapes\[5\] shares too few .* with shapes\[0\]"):
        vf.gpa(shapes, **variant)


@both_dims
@with_and_without_gaps
@pytest.mark.parametrize("space", ["data", "reference"])
@pytest.mark.parametrize("flat", [slice(4, 5), slice(0, None)], ids=["one", "all"])
def test_flat_shapes_have_no_affine_fit(rng, dims, missing, space, flat):
    shapes = population(rng, 9, 12, dims, missing=missing)
    shapes[flat, :, -1] = 0
    with pytest.raises(ValueError, match=rf"shapes\[{flat.start}\] has no invertible affine fit"):
        vf.gpa(moved(rng, shapes), transform="affine", space=space)
