"""Thirty calls that each upload a host array: the `same` one, `fresh` batches, or `sparse` ones."""

import sys

import cupy
import numpy

generator = numpy.random.default_rng(0)
batch = generator.random(1_000_000, dtype="float32")
for call in range(30):
    if sys.argv[1] == "fresh":
        generator.random(out=batch, dtype="float32")
    elif sys.argv[1] == "sparse":
        batch[1000 + call] = 2
    float(cupy.asarray(batch)[:1000].sum())
