"""One step of learning, slowly: a walk forward and backward through the network, on the stage."""
