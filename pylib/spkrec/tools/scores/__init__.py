"""Scores and results."""
