"""Procrustes alignment and the calls that build on it."""

import warnings
from functools import partial
from importlib.util import find_spec

import numpy as np

import viewfold as vf
from benchmarks.baselines import alignment as baseline
from benchmarks.baselines import completion
from benchmarks.baselines.shapes import centred, similarity_gpa
from benchmarks.speed.harness import Case, Contest


def specimens(count, landmarks, dims, storage="", missing=0.0):
    """One shape with ten modes of deformation and noise, in random poses and sizes."""
    rng = np.random.default_rng(0)
    modes = rng.normal(size=(10, landmarks * dims)) * np.geomspace(0.06, 0.015, 10)[:, None]
    shapes = (rng.normal(size=(count, 10)) @ modes).reshape(count, landmarks, dims)
    shapes += rng.normal(size=(landmarks, dims)) + rng.uniform(-0.03, 0.03, shapes.shape)
    turns = baseline.best_rotations(rng.normal(size=(count, dims, dims)))[0]
    shapes = shapes @ (turns * rng.uniform(0.8, 1.25, (count, 1, 1)))
    shapes += rng.normal(size=(count, 1, dims))
    shapes[rng.random((count, landmarks)) < missing] = np.nan
    if storage == "strided":
        return np.repeat(shapes, 2, axis=0)[::2]
    return shapes.astype(storage or float)


def same_up_to(family, tolerance):
    """Compares the reference and the aligned shapes, whatever frame each side chose."""

    def agree(fit, theirs):
        reference, aligned = theirs
        middle = reference.mean(0)
        frame = np.linalg.lstsq(reference - middle, fit.reference, rcond=None)[0]
        size = np.abs(fit.reference).max()
        assert np.abs((reference - middle) @ frame - fit.reference).max() < tolerance * size
        assert np.nanmax(np.abs((aligned - middle) @ frame - fit.aligned)) < tolerance * size
        if family != "affine":
            stretches = np.linalg.svd(frame, compute_uv=False)
            assert np.ptp(stretches) < tolerance * stretches[0]

    return agree


def tolerance_for(shapes):
    return 1e-3 if shapes.dtype == np.float32 else 1e-6


def peers_for(shapes):
    peers = {}
    if find_spec("menpo"):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # that OpenCV is absent, which alignment does not use
            from menpo.shape import PointCloud
            from menpo.transform import GeneralizedProcrustesAnalysis
        clouds = [PointCloud(shape) for shape in shapes]
        peers["menpo"] = lambda: GeneralizedProcrustesAnalysis(clouds)
    if find_spec("procrustes"):
        from procrustes import generalized

        def qc_procrustes():
            unit = centred(shapes)  # it only rotates
            unit /= np.sqrt(np.einsum("ila,ila->i", unit, unit))[:, None, None]
            return generalized(list(unit))

        peers["qc-procrustes"] = qc_procrustes
    return peers


def headline(*size):
    shapes = specimens(*size)
    return Contest(
        partial(vf.gpa, shapes),
        partial(similarity_gpa, shapes),
        same_up_to("similarity", 1e-6),
        peers_for(shapes),
    )


def fit(transform, space, *size):
    shapes = specimens(*size)
    has_gaps = np.isnan(shapes).any()
    if transform != "affine":
        rival = baseline.euclidean_gpa_with_gaps if has_gaps else baseline.euclidean_gpa
        settled = 1e-5 if shapes.dtype == np.float32 else 1e-8
        rival = partial(rival, scaled=transform == "similarity", tolerance=settled)
    elif space == "data":
        rival = baseline.data_space_gpa_with_gaps if has_gaps else baseline.data_space_gpa
    else:
        rival = baseline.reference_space_gpa_with_gaps if has_gaps else baseline.reference_space_gpa
    return Contest(
        partial(vf.gpa, shapes, transform=transform, space=space),
        partial(rival, shapes),
        same_up_to(transform, tolerance_for(shapes)),
    )


def same_values(tolerance):
    def agree(ours, theirs):
        assert np.abs(ours - theirs).max() < tolerance * np.abs(theirs).max()

    return agree


def align(*size):
    shapes = specimens(*size)
    fitted = vf.gpa(shapes[:50])
    reference = fitted.reference.astype(shapes.dtype)
    return Contest(
        partial(fitted.align, shapes),
        partial(baseline.align, reference, shapes),
        same_values(tolerance_for(shapes)),
    )


def pca(count, *size):
    fitted = vf.gpa(specimens(count, *size))
    kept = min(5, count - 1)

    def agree(ours, theirs):
        same_values(tolerance_for(fitted.aligned))(np.abs(ours.scores), np.abs(theirs[1]))

    rival = partial(baseline.tangent_pca, fitted.reference, fitted.aligned, fitted.distances, kept)
    return Contest(partial(fitted.pca, kept), rival, agree)


def pca_queries(direction, count, *size):
    shapes = specimens(max(count, 50), *size)
    fitted = vf.gpa(shapes[:50])
    model, shapes = fitted.pca(5), shapes[:count]
    mean = baseline.tangent_vectors(fitted.reference, fitted.aligned, fitted.distances).mean(0)
    parts = fitted.reference, mean, model.components.reshape(5, -1)
    if direction == "project":
        parts = [part.astype(shapes.dtype) for part in parts]
        ours, rival = partial(model.project, shapes), partial(baseline.scores, *parts, shapes)
    else:
        scores = model.project(shapes)
        ours, rival = (
            partial(model.synthesize, scores),
            partial(baseline.synthesize, *parts, scores),
        )
    return Contest(ours, rival, same_values(tolerance_for(shapes)))


def sgpa_pca(*size):
    shapes = specimens(*size)
    if not np.isnan(shapes).any():
        rival, tolerance = partial(baseline.sgpa_pca, shapes, 4), tolerance_for(shapes)
    else:
        rival, tolerance = (lambda: baseline.sgpa_pca(completion.complete(shapes), 4)), 0.05
    return Contest(
        partial(vf.sgpa_pca, shapes, 4),
        rival,
        lambda ours, theirs: same_values(tolerance)(ours.variances, theirs[2]),
    )


def complete(*size):
    shapes, truth = specimens(*size), specimens(*size[:4])

    def agree(ours, theirs):
        errors = [np.linalg.norm(filled - truth) for filled in (ours, theirs)]
        assert errors[0] < 1.1 * errors[1]

    return Contest(partial(vf.complete, shapes), partial(completion.complete, shapes), agree)


def describe(count, landmarks, dims, storage="", missing=0.0):
    notes = [f"{count:,} × {landmarks:,} × {dims}", storage, missing and f"{missing:.0%} missing"]
    return ", ".join(note for note in notes if note)


def cases(call, prepare, sizes, note=""):
    return [Case(call, note + describe(*size), partial(prepare, *size)) for size in sizes]


HEADLINES = {(10_000, 68, 2): 10, (2_000, 68, 3): 5, (200, 5_000, 3): 4}
ODD_SIZES = [
    (1, 17, 2),
    (30, 21, 3),
    (3_000, 5, 2),
    (30_000, 17, 3),
    (3_000, 33, 3, "float32"),
    (3_000, 133, 2, "strided"),
    (1_000, 478, 3),
]
WITH_GAPS = [
    (50, 24, 3, "", 0.3),
    (3_000, 17, 2, "", 0.1),
    (30_000, 21, 2, "", 0.1),
    (2_000, 33, 3, "", 0.2),
    (1_000, 133, 2, "", 0.2),
    (100, 5_000, 3, "", 0.2),
]

FLAT_SIZES = [
    (30, 21, 2),
    (3_000, 5, 2),
    (30_000, 17, 2),
    (3_000, 33, 2, "float32"),
    (3_000, 133, 2, "strided"),
    (1_000, 478, 2),
    (1_000, 17, 2, "", 0.1),
]
TO_COMPLETE = [
    (30, 21, 3, "", 0.1),
    (300, 17, 3, "", 0.1),
    (3_000, 17, 3, "", 0.1),
    (1_000, 33, 3, "", 0.1),
    (200, 133, 2, "", 0.1),
    (200, 478, 3, "", 0.1),
]

CASES = [
    *(
        Case("gpa", f"similarity, {describe(*size)}", partial(headline, *size), target)
        for size, target in HEADLINES.items()
    ),
    *cases("gpa", partial(fit, "similarity", "data"), ODD_SIZES + WITH_GAPS, "similarity, "),
    *cases("gpa", partial(fit, "rigid", "data"), ODD_SIZES + WITH_GAPS[:2], "rigid, "),
    *cases("gpa", partial(fit, "affine", "data"), ODD_SIZES + WITH_GAPS, "affine, data, "),
    *cases(
        "gpa", partial(fit, "affine", "reference"), ODD_SIZES + WITH_GAPS, "affine, reference, "
    ),
    *cases("Alignment.align", align, ODD_SIZES),
    *cases("Alignment.pca", pca, [*ODD_SIZES[1:], (200, 5_000, 3)]),
    *cases("ShapePCA.project", partial(pca_queries, "project"), ODD_SIZES),
    *cases("ShapePCA.synthesize", partial(pca_queries, "synthesize"), ODD_SIZES[::3]),
    *cases("sgpa_pca", sgpa_pca, FLAT_SIZES),
    *cases("complete", complete, TO_COMPLETE),
]
