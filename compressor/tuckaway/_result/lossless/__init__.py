"""Lossless views: minified JSON in which arrays of records become tables.

The notation borrows from JavaScript, which models read without a primer. `docs/views.md` describes it.
"""
