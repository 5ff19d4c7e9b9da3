import pickle

import numpy as np
import pytest
from specimens import every_variant, population, with_and_without_gaps

import viewfold as vf

NAMES = ("nasion", "bregma", "λ", "", "left, upper", "f", "g", "h")


def assert_same_fields(loaded, original):
    assert type(loaded) is type(original)
    assert repr(loaded) == repr(original)
    fields = [name for name in dir(original) if not name.startswith("_")]
    for name in fields:
        if not callable(expected := getattr(original, name)):
            np.testing.assert_array_equal(getattr(loaded, name), expected, strict=True)


@every_variant
@with_and_without_gaps
@pytest.mark.parametrize(("dims", "dtype"), [(2, np.float32), (3, np.float64)])
def test_round_trip(rng, tmp_path, variant, missing, dims, dtype):
    shapes, new = np.split(population(rng, 24, 8, dims, missing=missing).astype(dtype), 2)
    new[0, :, 0] *= -1
    fit = vf.gpa(shapes, weights=rng.uniform(1, 2, 8), names=NAMES, reflection=True, **variant)
    pca = fit.pca(3)
    fit.save(tmp_path / "fit.vf")
    loaded_fit, loaded_pca = vf.load(tmp_path / "fit.vf"), pickle.loads(pickle.dumps(pca))

    assert loaded_fit.names == loaded_pca.names == NAMES
    assert_same_fields(loaded_fit, fit)
    assert_same_fields(loaded_fit.project(new), fit.project(new))
    assert_same_fields(loaded_fit.pca(3), pca)
    assert_same_fields(loaded_pca, pca)
    assert np.array_equal(loaded_pca.project(new), pca.project(new))
    assert np.array_equal(loaded_pca.synthesize(pca.scores), pca.synthesize(pca.scores))


def test_results_are_read_only_and_outlive_their_owner(rng):
    shapes = population(rng, 5, 6, 2)
    aligned = vf.gpa(shapes).aligned
    assert np.array_equal(aligned, vf.gpa(shapes).aligned)
    with pytest.raises(ValueError, match="read-only"):
        aligned[0] = 0


def test_reprs():
    kite = np.array([[0, 2], [1, 0], [0, -1], [-1, 0]])
    fit = vf.gpa([kite, 2 * kite], transform="rigid")
    assert repr(fit) == "Alignment(rigid, 2 shapes of 4 2-D landmarks, mean distance 1.3)"
    assert repr(fit.project([kite] * 3)) == "AlignedShapes(3 shapes of 4 2-D landmarks)"
    assert repr(fit.pca()) == "ShapePCA(1 component of 4 2-D landmarks, 100.0% of the variance)"
    assert fit.names is None
