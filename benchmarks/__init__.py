"""Measurements, each against a peer in the same run. docs/benchmarks.md has the commands and figures."""
