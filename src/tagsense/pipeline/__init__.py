"""The passes that turn posts into a stored analysis."""
