"""Drawing: elements cut out of a note, the tidied page, and pictures that explain a plan."""
