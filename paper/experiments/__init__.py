"""The paper's experiments. Each module lists its own in `EXPERIMENTS`, and each fills one table."""
