"""The providers' formats, each read into a `Conversation` and written back."""
