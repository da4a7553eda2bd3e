"""The transcripts that coding agents keep, read as conversations. Nothing here writes a file."""
