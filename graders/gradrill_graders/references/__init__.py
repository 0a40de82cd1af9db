"""Reference implementations in textbook NumPy. They are public: problems import them."""

import numpy as np

Array = np.ndarray
