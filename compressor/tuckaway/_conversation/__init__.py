"""Results in order: what to send for each, given what the model has already seen."""
