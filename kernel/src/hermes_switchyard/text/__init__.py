"""Words: scripts, terms, ranking, courtesies, a glossary, and the text of a message."""
