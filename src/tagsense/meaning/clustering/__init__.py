"""Clusters of hashtags, and their names."""
