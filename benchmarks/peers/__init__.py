"""Other tools that pass messages between agents, set up to be measured beside Herdsman."""
