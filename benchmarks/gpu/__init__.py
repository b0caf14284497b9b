"""The elementwise benchmark's rows on a GPU, beside PyTorch, CuPy and JAX."""
