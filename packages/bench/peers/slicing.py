import numpy as np
import ot
from harness import Timing, best, serve


def sorted_slices(directions: np.ndarray, points: np.ndarray) -> np.ndarray:
    slices = directions @ points.T
    slices.sort(axis=1)
    return slices


def root_mean_square_gap(scratch: np.ndarray, other: np.ndarray) -> float:
    scratch -= other
    return np.sqrt(np.vdot(scratch, scratch) / scratch.size)


def sliced(x: np.ndarray, y: np.ndarray, directions: np.ndarray, presorted: bool) -> dict[str, Timing]:
    reference = sorted_slices(directions, x) if presorted else None

    def by_hand() -> float:
        return root_mean_square_gap(sorted_slices(directions, y), reference if presorted else sorted_slices(directions, x))

    return {
        "POT": best(lambda: ot.sliced_wasserstein_distance(x, y, projections=directions.T)),
        "NumPy": best(by_hand, runs=9),
    }


serve(sliced)
