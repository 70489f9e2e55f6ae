"""The context governor: a model or the device estimates, and code decides what stays."""
