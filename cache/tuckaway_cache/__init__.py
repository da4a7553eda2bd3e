"""The store that holds originals."""
