"""The equations of Subspace Procrustes Analysis, as the paper writes them.

Here, as there, a shape D is (3, landmarks) and a reference M is (2, landmarks). vec stacks columns.
"""

import itertools

import numpy as np
from scipy.spatial.transform import Rotation


def as_columns(shapes):
    return [(shape - shape.mean(0)).T for shape in np.asarray(shapes, float)]


def vec(matrix):
    return matrix.ravel(order="F")


def unvec(vector, rows):
    """The vec-transpose of a vector (appendix A)."""
    return vector.reshape(rows, -1, order="F")


def quadrature(sequence, ranges, measure="haar", order=14):
    """Rotations and weights that integrate over a box of Euler angles, by Gauss-Legendre."""
    nodes, node_weights = np.polynomial.legendre.leggauss(order)
    rules = []
    for index, ends in enumerate(ranges):
        low, high = np.broadcast_to(ends, 2)
        if low == high:
            rules.append(([low], [1.0]))
            continue
        # The weight has kinks at quarter turns; elsewhere, pieces only need to be short.
        step = np.pi / 2 if index == 1 else np.pi
        cuts = [low, *(cut for cut in np.arange(-16, 17) * step if low < cut < high), high]
        pieces = list(itertools.pairwise(cuts))
        angles = np.concatenate([(a + b) / 2 + (b - a) / 2 * nodes for a, b in pieces])
        weights = np.concatenate([(b - a) * node_weights for a, b in pieces])
        if index == 1 and measure == "haar":
            weights *= np.abs(np.sin(angles) if sequence[0] == sequence[2] else np.cos(angles))
        rules.append((angles, weights))
    angles = np.stack(np.meshgrid(*(rule[0] for rule in rules), indexing="ij"), -1).reshape(-1, 3)
    weights = np.einsum("i,j,k->ijk", *(rule[1] for rule in rules)).ravel()
    return Rotation.from_euler(sequence, angles).as_matrix(), weights / weights.sum()


def ppa_by_alternation(shapes, cameras, rounds=200):
    """Eqs. 4 and 5."""
    pairs = [(D, P) for D in shapes for P in cameras]
    M = cameras[0] @ shapes[0]
    for _ in range(rounds):
        inverse = M.T @ np.linalg.inv(M @ M.T)
        affines = [P @ D @ inverse for D, P in pairs]
        right = sum(A.T @ P @ D for A, (D, P) in zip(affines, pairs, strict=True))
        M = np.linalg.solve(sum(A.T @ A for A in affines), right)
    return M


def cpa_by_fixed_point(shapes, cameras, weights, rounds=200):
    """Eq. 9."""
    X = np.einsum("j,jap,jaq->pq", weights, cameras, cameras)
    K = unvec(sum(np.kron(D.T, D.T) for D in shapes) @ vec(X), shapes[0].shape[1])
    M = shapes[0][:2]
    for _ in range(rounds):
        inverse = np.linalg.inv(M @ M.T)
        Z = inverse @ M @ K
        M = np.linalg.solve(Z @ M.T @ inverse, Z)
    return M


def dspa_by_svd(shapes, cameras, M):
    """Eq. 13: the columns of B, and the mean squared weight of each."""
    inverse = M.T @ np.linalg.inv(M @ M.T)
    residuals = np.array([vec(P @ D - P @ D @ inverse @ M) for D in shapes for P in cameras]).T
    B, singular, _ = np.linalg.svd(residuals, full_matrices=False)
    return B, singular**2 / residuals.shape[1]


def cspa_covariance(shapes, cameras, weights, M):
    """Eqs. 28 and 29: Sigma, divided by the number of shapes."""
    count = M.shape[1]
    identity = np.eye(count)
    H = M.T @ np.linalg.inv(M @ M.T) @ M
    outside = [vec(D @ (identity - H)) for D in shapes]
    Y = sum(w * np.kron(P, np.kron(identity, P)) for w, P in zip(weights, cameras, strict=True))
    second = sum(np.outer(d, d) for d in outside)
    return unvec(np.kron(identity, Y) @ vec(second), 2 * count) / len(shapes)
