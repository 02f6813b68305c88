"""The tab Break it, with a page for each way to break a network."""
