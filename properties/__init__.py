"""Each theorem as a property of the spec, and each fast routine against its definition."""
