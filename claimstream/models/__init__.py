"""The embedder, reranker and NLI model, behind protocols."""
