"""Plays launches through the mock of CUPTI. The arguments are its path and their number."""

import ctypes
import sys

cupti = ctypes.CDLL(sys.argv[1])
cupti.mock_init()
cupti.mock_launch(b"step", int(sys.argv[2]), 100)
