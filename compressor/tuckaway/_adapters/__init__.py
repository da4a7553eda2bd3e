"""Ways in. Each adapter translates a protocol and calls the one `Compressor`."""
