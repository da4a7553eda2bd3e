"""What a tool call ran, read and wrote."""
