"""Prints NumPy's seconds for one job of bench_norms.c: numpy_peer.py SoftMax|LayerNorm|RmsNorm fp32|fp16 COUNT."""

import statistics
import sys
import timeit

import numpy as np

ROW = 1024

job, count = sys.argv[1], int(sys.argv[3])
dtype = {"fp32": np.float32, "fp16": np.float16}[sys.argv[2]]
x = np.random.default_rng(1).uniform(-8, 8, (count // ROW, ROW)).astype(dtype)
y = np.zeros_like(x)
gamma, beta, epsilon = x[0], x[1], dtype(1e-3)


def softmax():
    np.subtract(x, x.max(axis=1, keepdims=True), out=y)
    np.exp(y, out=y)
    np.divide(y, y.sum(axis=1, keepdims=True), out=y)


def scale(rows):
    mean_square = np.einsum("ij,ij->i", rows, rows)[:, None] / dtype(ROW)
    np.multiply(rows, 1 / np.sqrt(mean_square + epsilon), out=y)
    np.multiply(y, gamma, out=y)


def layer_norm():
    scale(np.subtract(x, x.mean(axis=1, keepdims=True), out=y))
    np.add(y, beta, out=y)


step = {"SoftMax": softmax, "LayerNorm": layer_norm, "RmsNorm": lambda: scale(x)}[job]
calls = max(1, int(0.02 / timeit.timeit(step, number=1)))
print(statistics.median(timeit.repeat(step, number=calls, repeat=5)) / calls)
