import pytest

import viewfold as vf
from catalogue import sheets

X, Y, PAIRS = sheets(40)
CALLS = [
    ("dim", lambda n: vf.learn_map(X, Y, PAIRS, dim=n)),
    ("dim", lambda n: vf.constrained_map(X, Y, PAIRS, dim=n)),
    ("charts_per_sample", lambda n: vf.constrained_map(X, Y, PAIRS, charts_per_sample=n)),
    ("k", lambda n: vf.constrained_map(X, Y, PAIRS).nearest(X, n)),
    ("chart", lambda n: vf.constrained_map(X, Y, PAIRS).chart_coordinates(X, n)),
    ("count", lambda n: vf.local_singular_values(X, PAIRS[:, 0], count=n)),
    ("k", lambda n: vf.metrics.label_transfer_accuracy(Y, range(40), Y, range(40), k=n)),
]


@pytest.mark.parametrize("value", [2.5, "2", True, 10**30])
@pytest.mark.parametrize(("name", "call"), CALLS)
def test_a_count_that_is_no_small_integer_is_named(name, call, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        call(value)
