"""Tables and models."""
