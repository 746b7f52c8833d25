"""What a certifier gains by asking questions of the model (section 6)."""
