"""Equations 10 to 30 of Ham, Ahn and Lee, written literally: dense, slow and in float64.

Misprints are read as follows. The first factor of eq. 15 is x_i - u_j. Eq. 27 inverts A - C and
applies it to D - B. Eq. 28 takes the smallest distance. The bases are the rows of S and T.
"""

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist


def weights(distances, kept):
    """Eq. 10, as (samples, anchors)."""
    W = np.zeros(distances.shape)
    for i, d in enumerate(distances):
        s = d.min()
        nearest = np.argsort(d, kind="stable")[:kept]
        W[i, nearest] = d[nearest] == 0 if s == 0 else np.exp(-(d[nearest] ** 2) / (2 * s**2))
    return W / W.sum(1, keepdims=True)


def bases(samples, anchors, W, dim):
    """Eq. 11."""
    found = []
    for u, w in zip(anchors, W.T, strict=True):
        columns = (samples[w > 0] - u).T @ np.diag(w[w > 0] / w.sum())
        found.append(np.linalg.svd(columns, full_matrices=False)[0][:, :dim].T)
    return np.array(found)


def geodesic_distances(samples, anchor_rows, n_neighbours):
    """A function from points to their shortest paths to the anchors, as in Isomap."""
    between = cdist(samples, samples)
    graph = np.zeros_like(between)
    for i, near in enumerate(np.argsort(between, axis=1)[:, 1 : n_neighbours + 1]):
        graph[i, near] = between[i, near]
    paths = dijkstra(graph, directed=False, indices=anchor_rows).T

    def distances(points):
        to_samples = cdist(points, samples)
        entries = np.argsort(to_samples, axis=1)[:, : n_neighbours + 1]
        return (np.take_along_axis(to_samples, entries, 1)[..., None] + paths[entries]).min(1)

    return distances


def vec(matrix):
    return matrix.ravel(order="F")


class ManifoldMap:
    def __init__(self, X, Y, pairs, dim, kept, ridge, n_neighbours=None, T=None):
        X, Y = np.asarray(X, float), np.asarray(Y, float)
        u, v, n = X[pairs[:, 0]], Y[pairs[:, 1]], len(pairs)
        if n_neighbours is None:
            self.distances, y_distances = (lambda x: cdist(x, u)), cdist(Y, v)
        else:
            self.distances = geodesic_distances(X, pairs[:, 0], n_neighbours)
            y_distances = geodesic_distances(Y, pairs[:, 1], n_neighbours)(Y)
        W, beta = weights(self.distances(X), kept), weights(y_distances, kept)
        S = bases(X, u, W, dim)
        T = bases(Y, v, beta, dim) if T is None else T

        size = dim * T.shape[1]
        A_bar, C_bar = np.zeros((2, n, size, n, size))
        B_bar, D_bar = np.zeros((2, n, size))
        for k in range(n):
            A = ((X - u[k]).T * W[:, k]) @ (X - u[k])  # 12
            B = np.outer(v[k], W[:, k] @ (X - u[k]))  # 13
            D = ((W @ v).T * W[:, k]) @ (X - u[k])  # 14
            A_bar[k, :, k] = np.kron(S[k] @ A.T @ S[k].T, T[k] @ T[k].T)  # 16, 22
            B_bar[k] = vec(T[k] @ B @ S[k].T)  # 17, 23
            D_bar[k] = vec(T[k] @ D @ S[k].T)  # 18, 24
            for j in range(n):
                C = ((X - u[j]).T * W[:, j] * W[:, k]) @ (X - u[k])  # 15
                C_bar[k, :, j] = np.kron(S[k] @ C.T @ S[j].T, T[k] @ T[j].T)  # 19, 25
        system = (A_bar - C_bar).reshape(n * size, n * size)
        system += ridge * system.diagonal().mean() * np.eye(n * size)
        m = np.linalg.solve(system, (D_bar - B_bar).ravel())  # 27
        self.L = np.array([m_k.reshape((-1, dim), order="F") for m_k in m.reshape(n, size)])  # 20
        self.y_hat = sum(beta[:, [j]] * ((Y - v[j]) @ T[j].T @ T[j] + v[j]) for j in range(n))  # 29
        self.u, self.v, self.S, self.T, self.W, self.beta, self.kept = u, v, S, T, W, beta, kept

    def predict(self, x):
        """Eqs. 4 and 30."""
        alpha = weights(self.distances(x), self.kept)
        charts = zip(alpha.T, self.u, self.v, self.S, self.T, self.L, strict=True)
        return sum(a[:, None] * ((x - u) @ (T.T @ L @ S).T + v) for a, u, v, S, T, L in charts)

    def mismatch(self, x):
        """What eq. 28 minimises, as (queries, rows of Y)."""
        return cdist(self.predict(x), self.y_hat)
