"""Says whether this machine is ready, and how to mend what is not. It starts no hub, and asks no model."""
