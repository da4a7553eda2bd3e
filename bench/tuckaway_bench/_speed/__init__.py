"""Times Tuckaway beside another version of itself, and beside Headroom."""
