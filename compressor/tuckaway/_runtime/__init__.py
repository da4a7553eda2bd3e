"""Helpers about the running process: cached properties, the timeout and the off switch."""
