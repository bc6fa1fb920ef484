"""Jobs in Redis: RQ's queues and registries, and the one record beside each job that decides how it ended."""
