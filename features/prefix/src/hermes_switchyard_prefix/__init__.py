"""Brief tool schemas and skill index, with manuals when they are needed."""
