"""Each part that a learned map may have survives the model file."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from surfaces import embed

import viewfold as vf

# samples, pairs, the shape of a target, how fast the targets vary, options
CASES = {
    "one pair": (50, 1, (3,), 1, {}),
    "graph and kernel": (300, 20, (3,), 2, {}),
    "images": (300, 12, (9, 7), 2, {}),
    "angles": (300, 20, (), 2, {"target": "angle", "degrees": True}),
    "quaternions": (300, 20, (4,), 2, {"target": "rotation"}),
    "corrections at the pairs": (2600, 2600, (1,), 60, {"dim": 2}),
}


@pytest.mark.parametrize("case", CASES)
def test_a_loaded_map_answers_bit_for_bit(case, rng, tmp_path):
    n, n_pairs, shape, bend, options = CASES[case]
    latent = rng.random((n + 30, 2))
    X = embed(latent, 6, rng, 4).astype(np.float32).reshape(-1, 2, 3)
    Y = embed(latent, int(np.prod(shape)), rng, bend).reshape(-1, *shape)
    mapping = vf.learn_map(X[:n], Y, np.c_[:n_pairs, :n_pairs], **options)
    mapping.save(tmp_path / "map.vf")
    assert (b"corrections" in (tmp_path / "map.vf").read_bytes()) == (n_pairs > 2048)
    loaded = vf.load(tmp_path / "map.vf")
    assert (repr(loaded), loaded.degrees) == (repr(mapping), mapping.degrees)
    assert loaded.candidates == mapping.candidates
    assert_array_equal(loaded.predict(X[n:]), mapping.predict(X[n:]))
    assert_array_equal(loaded.nearest(X[n:], 3), mapping.nearest(X[n:], 3))
    assert_array_equal(loaded.novelty(X[n:]), mapping.novelty(X[n:]))
