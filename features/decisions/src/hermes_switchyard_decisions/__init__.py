"""Typed decision tools."""
