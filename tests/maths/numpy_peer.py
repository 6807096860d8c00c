"""Prints NumPy's seconds for the Gelu of gelu.asc: numpy_peer.py fp32|fp16 COUNT."""

import statistics
import sys
import timeit

import numpy as np

dtype = {"fp32": np.float32, "fp16": np.float16}[sys.argv[1]]
x = np.random.default_rng(1).uniform(-8, 8, int(sys.argv[2])).astype(dtype)
y = np.zeros_like(x)
np.seterr(over="ignore")


def gelu():
    """x / (1 + e^-(ax^3 + bx)): the fewest passes, and no temporaries."""
    np.multiply(x, x, out=y)
    np.multiply(y, dtype(-0.0713548), out=y)
    np.add(y, dtype(-1.5957691), out=y)
    np.multiply(y, x, out=y)
    np.exp(y, out=y)
    np.add(y, dtype(1), out=y)
    np.divide(x, y, out=y)


calls = max(1, int(0.02 / timeit.timeit(gelu, number=1)))
print(statistics.median(timeit.repeat(gelu, number=calls, repeat=3)) / calls)
