"""Whole models, beside Paddle Inference, ONNX Runtime and OpenVINO."""
