"""Trains the reader: an adapter on the small NLI model that marks each word against a source."""
