"""The Variational Transformer Network (Arroyo, Postels and Tombari, 2021) and its training."""
