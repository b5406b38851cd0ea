"""Scores to results: metrics, intervals, tables, plots and the report."""
