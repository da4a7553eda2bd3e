"""What the benchmark runs on."""
