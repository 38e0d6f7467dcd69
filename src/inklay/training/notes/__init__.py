"""Training the networks that find and order a note's elements."""
