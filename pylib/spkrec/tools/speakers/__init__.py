"""Enrolling and identifying."""
