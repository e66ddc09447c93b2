"""The judgements that the stages make, as pure functions, by subject."""
