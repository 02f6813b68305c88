"""The picture of the network, and the gestures on it."""
