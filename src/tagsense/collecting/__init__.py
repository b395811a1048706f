"""Collect posts from Mastodon and Bluesky."""
