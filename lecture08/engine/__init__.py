"""Running trials: devices, threads, the cache and the stacked trainers. No words, no figures."""
