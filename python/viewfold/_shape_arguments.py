"""Conversions of the arguments that the calls on landmarks share."""

from collections.abc import Iterable
from typing import Any

import numpy as np

_LARGEST_COUNT = 2**63 - 1


def as_count(count: Any, name: str) -> int:
    """Return an integer that fits 64 bits; one that does not is just as far out of range."""
    if isinstance(count, bool) or not isinstance(count, (int, np.integer)):
        raise ValueError(f"{name} must be an integer; got {count!r}")
    return max(-_LARGEST_COUNT, min(int(count), _LARGEST_COUNT))


def as_component_count(n_components: Any) -> int | float | None:
    """Return a count as an int and a share as a float. None stands for the default."""
    if n_components is None:
        return None
    if isinstance(n_components, (float, np.floating)):
        return float(n_components)
    return as_count(n_components, "n_components, unless it is a share of the variance,")


def as_names(names: Iterable[str] | None) -> list[str]:
    """Return landmark names as a list, which is empty if there are none."""
    if names is None:
        return []
    if isinstance(names, (str, bytes)):
        raise ValueError(f"names must hold one string for each landmark; got {names!r}")
    listed = list(names)
    for index, name in enumerate(listed):
        if not isinstance(name, str):
            raise ValueError(f"names[{index}] must be a string; got {name!r}")
    return listed
