"""What Hermes calls: one callback per hook, typed events in, composed answers out."""
