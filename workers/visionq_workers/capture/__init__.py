"""Screen capture."""
