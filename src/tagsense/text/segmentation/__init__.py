"""Splitting hashtags into words."""
