"""The tools with which sessions side by side find, watch, message and ask each other."""
