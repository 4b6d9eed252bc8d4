"""What the lessons share. docs/architecture.md is the map."""

__version__ = "0.4.0"  # as in pyproject.toml
