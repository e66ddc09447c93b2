"""What an article or a message claims, and how it is worded."""
