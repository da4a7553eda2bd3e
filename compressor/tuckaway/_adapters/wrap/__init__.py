"""Running a coding agent through a private proxy, by its flags and environment alone."""
