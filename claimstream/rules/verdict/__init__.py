"""From the evidence that was read to a verdict, its revisions and a report."""
