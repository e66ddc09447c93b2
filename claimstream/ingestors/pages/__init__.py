"""Reads web pages: their article, tables, links and dates."""
