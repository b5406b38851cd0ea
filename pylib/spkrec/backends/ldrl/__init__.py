"""Latent discriminative representation learning (Huang and others, 2021)."""
