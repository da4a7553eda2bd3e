"""One result: from a call and its text to a view. No input or output happens in this folder."""
