"""Plots of models, alignments and maps, on matplotlib.

Each function draws into one set of axes, `ax`, or into a new figure, and returns the axes.
"""

from viewfold.plot._maps import chart, matches, strip
from viewfold.plot._models import modes, variance, views
from viewfold.plot._shapes import aligned, reconstructions, shapes

__all__ = [
    "aligned",
    "chart",
    "matches",
    "modes",
    "reconstructions",
    "shapes",
    "strip",
    "variance",
    "views",
]
