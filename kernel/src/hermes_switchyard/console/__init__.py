"""What commands share: tables and lines for a terminal, and reading labelled data."""
