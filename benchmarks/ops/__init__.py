"""The ops that are not elementwise, beside NumPy and PyTorch."""
