"""How an earlier fact-check bears on a claim."""
