"""Instance features: one file a group."""
