"""Vectors to scores: transforms, PLDA, cosine scoring, the ELM and LDRL."""
