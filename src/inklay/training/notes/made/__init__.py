"""New training notes, made from the labelled ones."""
