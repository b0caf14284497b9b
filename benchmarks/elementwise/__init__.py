"""Times Paddlet's elementwise ops against NumPy, numexpr, PyTorch and JAX."""
