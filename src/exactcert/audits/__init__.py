"""Is the model exact? The plan, the methods that it chooses among, and the result."""
