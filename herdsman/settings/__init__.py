"""What users write: their settings, their projects' settings, and which of those they trust."""
