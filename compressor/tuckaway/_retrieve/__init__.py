"""Answers about a stored original: lines, grep, path, SQL and pages."""
