"""The processes that run jobs, and those that keep them running."""
