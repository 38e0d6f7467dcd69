"""Make visual notes easy to follow, and learn and generate layouts."""
