"""The graph network that groups atoms into elements."""
