"""Whether a reader gets the same answers from our history as from the plain one."""
