"""Claims about recognising addition."""
