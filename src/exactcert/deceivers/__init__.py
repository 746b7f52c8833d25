"""Make a model that passes the tests and is still wrong."""
