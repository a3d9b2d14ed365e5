import numpy as np
import ot
from harness import Timing, best, serve


def entropic(x: np.ndarray, y: np.ndarray, epsilon: float, tolerance: float) -> dict[str, Timing]:
    a, b = ot.unif(len(x)), ot.unif(len(y))
    # POT stops on the L2 error of the marginals. This threshold holds the L1 error to the tolerance.
    threshold = tolerance / len(y) ** 0.5
    return {"POT": best(lambda: ot.sinkhorn2(a, b, ot.dist(x, y), epsilon, stopThr=threshold, numItermax=10**5))}


serve(entropic)
