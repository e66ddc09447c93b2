"""Fits the small models and measures the product, from folders of labelled data."""
