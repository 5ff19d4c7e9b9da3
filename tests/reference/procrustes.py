"""Classical Procrustes analysis, one shape at a time: eqs. 1 and 2 as they are written."""

import numpy as np


def visible(shape):
    return ~np.isnan(shape).any(axis=1)


def affine_image(source, target, seen):
    """The affine image of `source` that is nearest to `target` over the rows `seen`."""
    design = np.c_[source, np.ones(len(source))]
    return design @ np.linalg.lstsq(design[seen], target[seen], rcond=None)[0]


def euclidean_image(source, target, seen, scaled, reflection=False):
    points, goal = source - source[seen].mean(0), target - target[seen].mean(0)
    left, singular, right = np.linalg.svd(points[seen].T @ goal[seen])
    if not reflection and np.linalg.det(left @ right) < 0:
        left[:, -1] *= -1
        singular[-1] *= -1
    scale = singular.sum() / (points[seen] ** 2).sum() if scaled else 1
    return scale * points @ left @ right + target[seen].mean(0)


def residual(shape, reference, transform, space="data"):
    """What the best transform leaves, at the visible landmarks."""
    seen = visible(shape)
    if transform != "affine":
        return (euclidean_image(shape, reference, seen, transform != "rigid") - reference)[seen]
    if space == "data":
        return (shape - affine_image(reference, shape, seen))[seen]
    return (affine_image(shape, reference, seen) - reference)[seen]


def cost(shapes, reference, transform, space="data"):
    """The sum of squares; for a similarity, as a share of the reference that the shapes show."""
    total = sum((residual(shape, reference, transform, space) ** 2).sum() for shape in shapes)
    if transform != "similarity":
        return total
    parts = [reference[visible(shape)] for shape in shapes]
    return total / sum(((part - part.mean(0)) ** 2).sum() for part in parts)


def alternate(shapes, scaled, reflection=False, rounds=60):
    """Eq. 1 for complete shapes, by alternating least squares."""
    seen = np.ones(shapes.shape[1], bool)
    reference = shapes[0] - shapes[0].mean(0)
    for _ in range(rounds):
        fits = [euclidean_image(shape, reference, seen, scaled, reflection) for shape in shapes]
        reference = np.mean(fits, axis=0)
        if scaled:
            reference /= np.linalg.norm(reference)
    return reference


def planar_mean(shapes):
    """The full Procrustes mean in 2-D: the leading eigenvector of a complex scatter matrix."""
    points = (shapes - shapes.mean(1, keepdims=True)) @ [1, 1j]
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    mean = np.linalg.eigh(points.T @ points.conj())[1][:, -1]
    return np.c_[mean.real, mean.imag]


def data_space_span(shapes):
    """Eq. 2: the leading singular vectors of the stacked centred shapes."""
    rows = np.concatenate([(shape - shape.mean(0)).T for shape in shapes])
    return np.linalg.svd(rows, full_matrices=False)[2][: shapes.shape[2]].T


def reference_space_span(shapes):
    """Eq. 1 with M M^T fixed, each landmark counting as often as it is seen."""
    _, landmarks, dims = shapes.shape
    total = np.zeros((landmarks, landmarks))
    for shape in shapes:
        design = np.where(visible(shape)[:, None], np.c_[shape, np.ones(landmarks)], 0)
        total += design @ np.linalg.pinv(design)
    roots = np.sqrt(sum(visible(shape) for shape in shapes))
    constant = roots / np.linalg.norm(roots)
    matrix = total / np.outer(roots, roots) - np.outer(constant, constant)
    span = np.linalg.eigh(matrix)[1][:, -dims:] / roots[:, None]
    return span - span.mean(0)
