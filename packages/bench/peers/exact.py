import numpy as np
import ot
from harness import Timing, best, serve

NO_LIMIT = 10**9


def exact(
    x: np.ndarray,
    y: np.ndarray,
    p: int = 2,
    xWeights: np.ndarray | None = None,
    yWeights: np.ndarray | None = None,
) -> dict[str, Timing]:
    a, b = ([] if weights is None else weights / weights.sum() for weights in (xWeights, yWeights))
    metric = {1: "euclidean", 2: "sqeuclidean"}[p]
    return {"POT": best(lambda: ot.emd2(a, b, ot.dist(x, y, metric), numItermax=NO_LIMIT) ** (1 / p))}


def given(a: np.ndarray, b: np.ndarray, costs: np.ndarray) -> dict[str, Timing]:
    return {"POT": best(lambda: ot.emd2(a, b, costs, numItermax=NO_LIMIT))}


serve(exact, given)
