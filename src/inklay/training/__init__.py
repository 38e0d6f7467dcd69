"""All torch code: networks, data, training loops and export."""
