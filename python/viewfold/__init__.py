"""Shape models for every viewpoint, and maps between data sets learned from a few pairs."""
