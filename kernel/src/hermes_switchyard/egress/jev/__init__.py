"""System One: typed questions, the wire format, providers and the pooled client."""
