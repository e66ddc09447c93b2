"""Finds, subscribes to and polls feeds, and takes their entries in."""
