"""Find, toggle, call and contain features, for each profile and conversation."""
