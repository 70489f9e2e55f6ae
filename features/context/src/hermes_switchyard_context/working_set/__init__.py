"""The working set: what of its history the model is sent. Hermes's own history stays whole."""
