"""What several stages need of the models, the database and outside services."""
