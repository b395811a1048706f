"""tagsense tells you what hashtags mean, and carries them across languages."""
