"""Which tools a message makes likely: Hermes's own by a fitted model, any other by its live definition."""
