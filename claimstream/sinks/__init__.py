"""Ways out for verdicts, beside the topics and the stream."""
