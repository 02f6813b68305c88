"""Small windows that float over the main one, which stays usable behind them."""
