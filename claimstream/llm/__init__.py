"""Optional LLMs, behind one OpenAI-compatible client.

`client` makes the calls, `prompts` holds what is asked, `presets` describes each service and
`faults` reads its errors. This package may import `ingestors`, `memory`, `models`, `net` and the
layers below them, but not `search` or `sinks`.
"""
