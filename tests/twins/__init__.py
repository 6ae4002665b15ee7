"""Slow, plain Python statements of what the kernels compute. Property tests hold the two equal."""
