"""Hunt for one input on which a model errs, with no knowledge of its task."""
