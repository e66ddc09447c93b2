"""Use cases that the entry points share, such as asking, reviewing and looking a value up.

Services may import `processors` and every layer below it, but not `streams`, `gateway`,
`training` or `cli`.
"""
