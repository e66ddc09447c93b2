"""Moves tasks between stages: one topology, run in-process or by Faust on Kafka."""
