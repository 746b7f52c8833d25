"""Hard attention and its finite-precision arithmetic, on arrays."""
