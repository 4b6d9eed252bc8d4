"""A folder for each lesson: its limits, sentences, report, figures and sliders."""
