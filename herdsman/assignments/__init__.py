"""What every feature needs of an assignment: finding it, what Git says of it, and its retirement."""
