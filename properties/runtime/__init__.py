"""Claims about what every subject needs: deadlines, threads, processes and arrays."""
