"""This machine's long-lived processes: the private Redis, the keeper that restarts things, and the workers."""
