"""Reading and writing ONNX. The onnx package is imported only when a file needs it."""
