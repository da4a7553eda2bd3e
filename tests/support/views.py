"""Reading a view in a test."""


def line_with(view, *parts):
    """Whether one line holds all the parts."""
    return any(all(part in line for part in parts) for line in view.text.split("\n"))
