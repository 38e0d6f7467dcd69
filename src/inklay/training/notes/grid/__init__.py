"""The design-order paper's network."""
