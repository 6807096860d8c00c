"""Prints NumPy's seconds for one job of bench_library.c: numpy_peer.py quant|sum|exp fp32|fp16 COUNT."""

import statistics
import sys
import timeit

import numpy as np

ROW = 1024

job, count = sys.argv[1], int(sys.argv[3])
dtype = {"fp32": np.float32, "fp16": np.float16}[sys.argv[2]]
x = np.random.default_rng(1).uniform(-8, 8, count).astype(dtype)
y = np.zeros_like(x)
quantised = np.zeros(count, np.int8)


def quant():
    np.multiply(x, dtype(2), out=y)
    np.add(y, dtype(0.9), out=y)
    np.rint(y, out=y)
    np.clip(y, -128, 127, out=y)
    np.copyto(quantised, y, casting="unsafe")


def row_sums():
    np.sum(x.reshape(-1, ROW), axis=1, out=y[: count // ROW])


def exp():
    np.exp(x, out=y)


step = {"quant": quant, "sum": row_sums, "exp": exp}[job]
calls = max(1, int(0.02 / timeit.timeit(step, number=1)))
print(statistics.median(timeit.repeat(step, number=calls, repeat=5)) / calls)
