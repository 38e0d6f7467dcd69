"""Finding a note's elements, and the marks between them."""
