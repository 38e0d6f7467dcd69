"""Drawing files: Excalidraw, Xournal++ and SVG. Writing moves objects and changes nothing else."""
