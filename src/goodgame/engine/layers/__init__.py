"""The kinds of layer, one file each, and the functions that their neurons apply."""
