"""Put the scripts inside the wheel's package, so that none becomes a top-level module."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HELPERS = "classifiers.py", "toy_reviews.py", "digits.py"


class Scripts(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        scripts = [*root.glob("[0-9][0-9]_*.py"), *(root / name for name in HELPERS)]
        if version != "editable":  # which finds them in the checkout
            build_data["force_include"] |= {str(s): f"lecture08/lessons/{s.name}" for s in scripts}
