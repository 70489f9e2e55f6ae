"""What was spent, on what, and what each feature saves."""
