"""Plain data and arithmetic that every other layer shares."""
