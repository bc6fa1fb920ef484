"""Starts processes and restarts them when they die."""
