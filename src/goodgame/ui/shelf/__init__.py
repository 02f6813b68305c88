"""The Compare tab: the networks on the shelf, as a table and as a plot."""
