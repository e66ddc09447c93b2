"""Optional LLMs, behind one OpenAI-compatible client."""
