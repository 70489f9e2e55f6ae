"""The skills on disk: finding them, indexing them, and keeping the index current."""
