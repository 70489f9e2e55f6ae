"""Words: their terms and ranking in any script, and the text of a message."""
