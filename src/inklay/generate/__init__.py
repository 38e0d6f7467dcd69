"""Generating layouts with a trained Variational Transformer Network."""
