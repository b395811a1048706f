"""Translating posts together with their hashtags."""
