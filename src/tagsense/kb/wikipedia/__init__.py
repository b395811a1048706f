"""Building a knowledge base from MediaWiki XML dumps."""
