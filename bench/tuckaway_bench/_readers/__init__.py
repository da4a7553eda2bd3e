"""Trials in which a model or a person answers from the views."""
