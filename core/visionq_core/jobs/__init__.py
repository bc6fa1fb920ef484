"""What a job is: a spec and a result for each kind, the table of kinds, and what travels with every job."""
