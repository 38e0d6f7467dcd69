"""Putting a note's elements in the order that its author meant."""
