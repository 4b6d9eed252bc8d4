"""The lessons as notebooks: `writing` makes them, and `Notebook` runs the lesson in one."""

from lecture08.notebook.running import Notebook

__all__ = ["Notebook"]
