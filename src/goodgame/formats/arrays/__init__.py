"""Files that hold only named arrays, as PyTorch, Keras and NumPy users save them."""
