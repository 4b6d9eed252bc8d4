"""Running trials: devices, helper processes, the cache, and the plain and stacked engines.

Nothing here words a sentence of a report or draws a figure. docs/engine.md is the guide.
"""
