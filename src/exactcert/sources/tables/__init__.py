"""Results tables: what their cells mean, and the shapes in which they come."""
