"""Looking inside a network, one module a view. Nothing here changes a network."""
