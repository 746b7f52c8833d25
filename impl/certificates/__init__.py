"""Error sets, minimum covers of them, and their survival under random samples."""
