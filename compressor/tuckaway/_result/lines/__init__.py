"""Lines: logs, builds and other text, grouped into patterns and blocks, and their summary."""
