"""Ways out for verdicts, beside the topics and the stream.

It holds exports, the Atom feed, drafts of fact-checks, webhooks, notifications and the training
set. This package may import `ingestors`, `memory`, `models`, `net` and the layers below them, but
not `search` or `llm`.
"""
