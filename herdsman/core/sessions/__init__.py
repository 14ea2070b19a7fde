"""What every feature needs of a session: its lifecycle, its row, its brief and its transcript."""
