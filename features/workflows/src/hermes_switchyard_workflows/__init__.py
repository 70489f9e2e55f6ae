"""YAML workflows on embedded Hermes."""
