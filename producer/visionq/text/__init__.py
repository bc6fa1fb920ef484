"""What a model, or a person at a terminal, reads about a job. It is written once, here."""
