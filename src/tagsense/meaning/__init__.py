"""Relatedness, clusters, topics and suggestions."""
