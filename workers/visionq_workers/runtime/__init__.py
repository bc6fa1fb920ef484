"""Runs handlers on RQ: warm, several at once, and safe to kill."""
