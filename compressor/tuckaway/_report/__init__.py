"""What recorded runs cost, and what they would have cost with Tuckaway. No store is opened."""
