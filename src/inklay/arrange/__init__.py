"""Laying ordered elements out along a path, on a canvas of any size."""
