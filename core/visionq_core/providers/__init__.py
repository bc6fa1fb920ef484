"""Vision providers as data, and which of them a caller has chosen."""
