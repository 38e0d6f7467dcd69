"""Notes that were born in an app: which objects make each element, and how each must move."""
