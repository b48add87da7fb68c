"""`python -m warpwatch`: becomes the command."""

import os
import sys
from pathlib import Path

command = Path(__file__).parent / "bin" / "warpwatch"
os.execv(command, [str(command), *sys.argv[1:]])
