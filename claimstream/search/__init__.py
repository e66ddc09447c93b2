"""Live evidence: a client for each search provider, and the manners that they all share."""
