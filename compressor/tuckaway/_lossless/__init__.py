"""Lossless views of JSON: minified JSON in which arrays of records become tables."""
