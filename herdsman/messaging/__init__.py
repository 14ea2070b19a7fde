"""The tools with which sessions see and reach each other."""
