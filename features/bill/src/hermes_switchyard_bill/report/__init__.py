"""Where the money went, from Hermes's own records and our receipts."""
