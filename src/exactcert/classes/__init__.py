"""The named hypothesis classes: how large they are, and how hard to certify."""
