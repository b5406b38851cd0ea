"""Gaussian mixtures: the UBM and its training, statistics and MAP adaptation."""
