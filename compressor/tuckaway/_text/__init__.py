"""Text as such: its lines, tokens and values, whatever produced it."""
