"""The fast second implementation of the rules: Numba kernels on 64-bit boards."""
