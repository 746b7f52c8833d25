"""Kernels of your own, to hold against the spec: exactcert check --impl examples/my_kernels.py

Change `np.rint` to `np.floor(... + 0.5)`, and the check prints the first tie that goes wrong.
"""

import numpy as np


def truncate(values, fmt):
    values = np.clip(values, -fmt.largest, fmt.largest)
    exponent = np.maximum(np.frexp(values)[1] - 1, fmt.least_exponent)
    spacing = np.ldexp(1.0, exponent - fmt.mantissa_bits)
    to_whole = np.trunc if fmt.rounding == "toward-zero" else np.rint
    return to_whole(values / spacing) * spacing
