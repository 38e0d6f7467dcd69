"""The networks of the default order."""
