"""Scores for elements, orders, pages and layouts."""
