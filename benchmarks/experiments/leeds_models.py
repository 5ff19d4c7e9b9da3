"""The training sets and the four models of Table 1."""

import numpy as np

import viewfold as vf

COMPONENTS = 12
PAPER = {"CPA-MoCap": 0.16405, "SGPA-LSP": 0.16231, "CSPA-MoCap": 0.01046, "SGPA+PCA-LSP": 0.01366}


def within(*limits, measure="haar"):
    """The views whose yaw, pitch and roll lie within ± so many degrees."""
    return vf.Views.euler("yxz", [(-a, a) for a in limits], degrees=True, measure=measure)


VIEWS = within(135, 135, 135)


def prepared(data, rng):
    """Return up to 1,000 middle frames, and the training and test halves of the 2-D skeletons."""
    captures = rng.permutation(data.motions.values[1])[:1000]
    halves = np.array_split(vf.skeleton.unit_torso(data.athletes.values[0]), 2)
    return vf.skeleton.unit_torso(captures), *halves


def four_models(captures, train):
    rigid = vf.cpa(captures, VIEWS), vf.sgpa_pca(train, 0)
    deformable = vf.cspa(captures, VIEWS, COMPONENTS), vf.sgpa_pca(train, COMPONENTS)
    return dict(zip(PAPER, rigid + deformable, strict=True))
