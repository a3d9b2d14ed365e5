"""GSW and max-GSW at order 2, between samples of one size."""

from itertools import combinations_with_replacement

import numpy as np
from harness import Timing, best, serve
from scipy.optimize import minimize


class Circular:
    """|x - radius t|, expanded so that the work is one matrix product."""

    def __init__(self, points: np.ndarray, radius: float):
        self.points, self.radius = points, radius
        self.squares = np.einsum("ij,ij->i", points, points) + radius**2

    def values(self, directions: np.ndarray) -> np.ndarray:
        values = (-2 * self.radius * directions) @ self.points.T
        values += self.squares
        return np.sqrt(values, out=values)

    def pull_back(self, pulls: np.ndarray, values: np.ndarray) -> np.ndarray:
        return -self.radius * ((pulls / values) @ self.points)


class Polynomial:
    def __init__(self, points: np.ndarray, degree: int):
        columns = np.ascontiguousarray(points.T)
        factors = np.array(list(combinations_with_replacement(range(len(columns)), degree))).T
        self.monomials = columns[factors[0]]
        for factor in factors[1:]:
            self.monomials *= columns[factor]
        self.points = self.monomials.T

    def values(self, directions: np.ndarray) -> np.ndarray:
        return directions @ self.monomials

    def pull_back(self, pulls: np.ndarray, _: np.ndarray) -> np.ndarray:
        return self.monomials @ pulls


Sliced = Circular | Polynomial


def prepare(x: np.ndarray, y: np.ndarray, kind: str, size: float) -> list[Sliced]:
    return [{"circular": Circular, "polynomial": Polynomial}[kind](points, size) for points in (x, y)]


def costs(x: Sliced, y: Sliced, directions: np.ndarray) -> np.ndarray:
    gaps, other = x.values(directions), y.values(directions)
    gaps.sort(axis=1)
    other.sort(axis=1)
    gaps -= other
    return np.einsum("ij,ij->i", gaps, gaps) / gaps.shape[1]


def climb(x: Sliced, y: Sliced, start: np.ndarray) -> float:
    """L-BFGS on the logarithm of the distance, to about the tolerance that mongeflow uses."""

    def loss(vector: np.ndarray) -> tuple[float, np.ndarray]:
        length = np.linalg.norm(vector)
        direction = vector / length
        x_values, y_values = x.values(direction), y.values(direction)
        x_order, y_order = x_values.argsort(), y_values.argsort()
        gaps = x_values[x_order] - y_values[y_order]
        x_pulls, y_pulls = np.empty_like(gaps), np.empty_like(gaps)
        x_pulls[x_order] = y_pulls[y_order] = gaps
        total = gaps @ gaps
        slope = (x.pull_back(x_pulls, x_values) - y.pull_back(y_pulls, y_values)) / total
        return -np.log(total / len(gaps)) / 2, (direction * (slope @ direction) - slope) / length

    return np.exp(-minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-4}).fun)


def search(x: Sliced, y: Sliced, climbs: int) -> float:
    """Climbs from the best of some candidates: the difference in means, both ways, and random directions."""
    shift = y.points.mean(axis=0) - x.points.mean(axis=0)
    starts = np.vstack([shift, -shift, np.random.default_rng(0).normal(size=(4 * climbs, len(shift)))])
    starts /= np.linalg.norm(starts, axis=1, keepdims=True)
    return max(climb(x, y, start) for start in starts[np.argsort(-costs(x, y, starts))[:climbs]])


def mean(x: np.ndarray, y: np.ndarray, kind: str, size: float, directions: np.ndarray) -> dict[str, Timing]:
    return {"NumPy": best(lambda: np.sqrt(costs(*prepare(x, y, kind, size), directions).mean()))}


def maximum(x: np.ndarray, y: np.ndarray, kind: str, size: float) -> dict[str, Timing]:
    return {
        name: best(lambda: search(*prepare(x, y, kind, size), climbs), budget=1)
        for name, climbs in {"NumPy": 8, "NumPy with one climb": 1}.items()
    }


def ascent(x: np.ndarray, y: np.ndarray, kind: str, size: float, start: np.ndarray) -> dict[str, Timing]:
    return {"NumPy": best(lambda: climb(*prepare(x, y, kind, size), start), budget=1)}


serve(mean, maximum, ascent)
