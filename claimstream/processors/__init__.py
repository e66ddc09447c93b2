"""The stages. Each is an async function from a batch of one lane's tasks to the next tasks.

`articles`, `claims` and `evidence` each hold their stages, with the steps that those use. `drafts`
reads a draft for `compare`, and for callers that have no database.

A stage may be given a task twice, so its writes are upserts. The modules in `claimstream.rules`
hold the judgements, as pure functions.

Stages may import `context` and every layer below it, but not `services`, `streams` or the entry
points.
"""
