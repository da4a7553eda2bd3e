"""Summaries, one module for each shape."""
