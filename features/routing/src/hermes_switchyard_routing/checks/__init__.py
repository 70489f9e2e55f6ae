"""Offline checks: scoring the router, linting descriptions, and scanning packages."""
