"""A tool gate and an approval provider."""
