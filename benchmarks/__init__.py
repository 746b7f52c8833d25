"""Each job beside its fastest peers, in one interleaved run with both answers checked."""
