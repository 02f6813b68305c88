"""The tabs under the stage. Each is a panel that looks at the network in its own way."""
