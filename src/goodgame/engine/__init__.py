"""Networks, training and edits, in plain NumPy. Nothing here assumes 784 inputs or 10 classes."""
