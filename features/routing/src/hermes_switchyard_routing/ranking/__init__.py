"""Ranking a catalog for a request, on the device. Nothing here knows of Hermes, files or Jev."""
