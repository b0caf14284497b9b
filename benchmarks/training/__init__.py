"""A step of training, against PyTorch."""
