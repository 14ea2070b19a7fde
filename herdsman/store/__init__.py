"""The SQLite store. It is the truth: memory holds only what can be rebuilt from it."""
