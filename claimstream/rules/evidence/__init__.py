"""Which passages to read for a claim, and what each shows."""
