"""Recorded conversations, run through the real features and priced by each kind of prompt cache."""
