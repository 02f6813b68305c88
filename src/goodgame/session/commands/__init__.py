"""Everything a player can do. A command is a function of the session; the window sends it to the worker by name.

A command that changes the network returns an `Outcome`, which the API hands on to its caller.
It raises GoodgameError before it changes anything. It names neurons and layers by a neuron's identity, and classes by
name, since the picture that was clicked may be a few frames old.
"""
