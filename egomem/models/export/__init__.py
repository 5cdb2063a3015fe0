"""What the models share on their way from torch to ONNX or a GPU."""
