"""The ways to shrink a result that are compared."""
