"""The stages `extract` and `compare`, and the steps that read an article against its story."""
