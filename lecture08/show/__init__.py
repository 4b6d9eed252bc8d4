"""What the lessons show: the terminal, figures, progress and the handout."""
