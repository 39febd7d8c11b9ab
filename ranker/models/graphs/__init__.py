"""Build ONNX graphs from a model's weights."""
