"""Frames to one vector: i-vectors, supervectors and networks."""
