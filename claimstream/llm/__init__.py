"""Optional LLMs, behind one OpenAI-compatible client.

`client` makes the calls, `prompts` holds what is asked, and `presets` describes each service.
"""
