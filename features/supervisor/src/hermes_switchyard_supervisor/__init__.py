"""Loop breaking and completion checks."""
