"""Models that PaddlePaddle exports for the tests, with its own answers."""
