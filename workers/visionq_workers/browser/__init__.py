"""Previews in a warm Chromium."""
