"""Topics for hashtags and posts."""
