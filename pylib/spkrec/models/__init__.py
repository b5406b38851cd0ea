"""Models and their training. Typed functions over arrays, with no files and no command line."""
