"""Addition modulo 113, and two models of it that are nearly right."""

import numpy as np


def target(x):
    return x.sum(axis=1) % 113


def no_wrap_at_113(x):
    total = x.sum(axis=1)
    return np.where(total > 113, total - 113, total)


def small_register(x):
    return np.minimum(x.sum(axis=1), 222) % 113
