import numpy as np
import ot
from harness import Timing, best, serve


def exact(x: np.ndarray, y: np.ndarray) -> dict[str, Timing]:
    return {"POT": best(lambda: ot.emd2([], [], ot.dist(x, y), numItermax=10**9) ** 0.5)}


serve(exact)
