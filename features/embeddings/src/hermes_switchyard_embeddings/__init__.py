"""On-device and Jina embedders."""
