"""Correcting a plan. Each edit is plain data, and applying one returns a new plan."""
