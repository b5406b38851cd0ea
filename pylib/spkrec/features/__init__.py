"""Samples to feature frames. Typed functions over arrays, with no files and no command line."""
