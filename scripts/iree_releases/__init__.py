"""Probes IREE's releases, and generates the data in configs/ that describes their differences."""
