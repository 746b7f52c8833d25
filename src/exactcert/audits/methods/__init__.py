"""The ways to answer an audit's question, a file for each."""
