"""What the lessons share. docs/architecture.md is the map."""

import sys

from lecture08.released import OldPaths

__version__ = "0.3.0"  # as in pyproject.toml

sys.meta_path.insert(0, OldPaths())
