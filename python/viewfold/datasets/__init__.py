"""Generated data to try the library on. Nothing is downloaded, and angles are in radians."""

from viewfold.datasets._figures import Figures, jointed_figures
from viewfold.datasets._motion import moving_skeleton
from viewfold.datasets._orbit import Orbit, orbit
from viewfold.datasets._rolls import Rolls, swiss_rolls

__all__ = [
    "Figures",
    "Orbit",
    "Rolls",
    "jointed_figures",
    "moving_skeleton",
    "orbit",
    "swiss_rolls",
]
