"""From notes and their arranged plans to the bytes of a file, in any format."""
