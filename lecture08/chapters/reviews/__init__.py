"""What the chapters that train on reviews share: knobs, baselines and sentences."""
