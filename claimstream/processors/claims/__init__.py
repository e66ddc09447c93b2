"""The stages that take one claim from `classify` to `score`, and their steps."""
