"""What the chapters that tune a classifier share: the GRU on reviews, or a model file."""
