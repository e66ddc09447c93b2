"""Which reports make a story, and what they say of each other's sentences."""
