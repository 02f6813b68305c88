"""Pictures: reading their files, finding the ink, and preparing it as a network expects."""
