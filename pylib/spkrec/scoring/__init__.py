"""From models and tests to scores, and from scores to figures. No files and no command line."""
