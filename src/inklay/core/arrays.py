"""Names for the array types that signatures use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs widen every dtype, so the names say what an array holds and leave the dtype open.
Floats = NDArray[Any]
Ints = NDArray[Any]
Pixels = NDArray[Any]  # uint8, (height, width) or (height, width, channels), RGB order
Mask = NDArray[np.bool_]
