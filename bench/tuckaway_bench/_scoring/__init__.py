"""From outputs to figures."""
