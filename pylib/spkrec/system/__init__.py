"""A trained system: audio in, calibrated scores out."""
