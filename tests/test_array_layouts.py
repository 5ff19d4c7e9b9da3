"""Large arrays in any layout are converted as NumPy would convert them."""

import numpy as np
import pytest

from viewfold._arrays import as_real

LAYOUTS = {
    "dense": lambda a: a,
    "every other item": lambda a: a[::2],
    "reversed": lambda a: a[::-1, ::-1, :, ::-1],
    "two of three channels": lambda a: a[..., :2],
    "one channel": lambda a: a[..., 1:2],
    "cropped": lambda a: a[:, 1:-2, 3:],
    "column-major": np.asfortranarray,
    "transposed": lambda a: a.transpose(2, 0, 3, 1),
    "repeated item": lambda a: np.broadcast_to(a[0], a.shape),
    "repeated row": lambda a: np.broadcast_to(a[:, :1], a.shape),
    "other byte order": lambda a: a.astype(a.dtype.newbyteorder())[::2],
    "field of a record": lambda a: np.rec.fromarrays([a, a.astype("u1")]).view(np.ndarray)["f0"],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
def test_layout_changes_no_value(layout, dtype, rng):
    values = LAYOUTS[layout](rng.uniform(0, 256, (331, 11, 19, 3)).astype(dtype))
    converted = as_real(values, "values")
    assert converted.flags.c_contiguous
    assert converted.dtype == (np.float64 if dtype == np.float64 else np.float32)
    np.testing.assert_array_equal(converted, values)


def test_a_large_masked_array_keeps_its_gaps(rng):
    values = np.ma.masked_less(rng.random((4000, 14, 3)), 0.1)[::2]
    np.testing.assert_array_equal(as_real(values, "values"), values.filled(np.nan))
