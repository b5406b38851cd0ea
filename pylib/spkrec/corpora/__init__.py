"""Corpus layouts to data directories."""
