"""Everything a player can do. A command is a function of the session; the window sends it to the worker by name.

It raises GoodgameError before it changes anything. It names neurons and layers by a neuron's identity, and classes by
name, since the picture that was clicked may be a few frames old.
"""
