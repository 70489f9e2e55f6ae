"""Binds the feature to Switchyard's hooks."""
