"""Browser and desktop control."""
