"""What only makes the engine faster. Nothing here changes what is computed, apart from rounding."""
