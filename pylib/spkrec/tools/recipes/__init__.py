"""Used by recipes."""
