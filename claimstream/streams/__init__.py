"""Moves tasks between stages: one topology, run in-process or by Faust on Kafka.

`topology` lists the stages, `pipeline` starts a runner, and `delivery` runs each batch with its
retries and dead letters. One process at a time, the leader, holds a lock in the database and also
runs the outbox relay and the periodic chores.

It may import `services`, `processors` and every layer below them, but not `cli`, `gateway` or
`training`.
"""
