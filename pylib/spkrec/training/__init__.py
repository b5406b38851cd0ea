"""Runs a trainer over a table, in one process or as cluster jobs."""
