"""Runs one job of a peer script: SCRIPT JOB FOLDER. The folder holds the inputs; the result is printed as JSON."""

import json
import sys
import time
from pathlib import Path
from typing import Callable

import numpy as np

Timing = dict[str, float]


def best(job: Callable[[], float], runs: int = 5, budget: float = 3.0) -> Timing:
    """The fastest of several runs. A slow job gets fewer."""
    seconds: list[float] = []
    while len(seconds) < runs and sum(seconds) < budget:
        start = time.perf_counter()
        value = job()
        seconds.append(time.perf_counter() - start)
    return {"seconds": min(seconds), "value": float(value)}


def serve(*jobs: Callable[..., dict[str, Timing]]) -> None:
    name, folder = sys.argv[1], Path(sys.argv[2])
    inputs = json.loads((folder / "inputs.json").read_text())
    arguments = {
        key: np.fromfile(folder / key).reshape(value["shape"]) if isinstance(value, dict) else value
        for key, value in inputs.items()
    }
    print(json.dumps({job.__name__: job for job in jobs}[name](**arguments)))
