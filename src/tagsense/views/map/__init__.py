"""The hashtags as a map: where each lies, and which cluster and topic it is in."""
