"""Pair each post of a feed with its translation."""
