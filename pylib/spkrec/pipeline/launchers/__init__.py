"""Launchers: run a command as jobs, here or through a scheduler."""
