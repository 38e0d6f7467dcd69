"""What is learned from a page's pixels: its paper, ink, text lines and atoms."""
