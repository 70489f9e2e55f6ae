"""The one way out: consent, redaction and the Jev client."""
