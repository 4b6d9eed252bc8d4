"""Measurements for docs/performance.md. Run them with `make bench`."""
