"""Records: tables with typed columns, and their summary."""
