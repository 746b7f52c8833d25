"""The fast versions of the spec: packed bits, solvers and array kernels."""
