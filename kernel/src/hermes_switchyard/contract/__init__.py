"""What a feature is told, returns, declares and may call."""
