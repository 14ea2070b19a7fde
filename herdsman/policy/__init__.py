"""Who may do what. Cedar decides, and nothing else does."""
