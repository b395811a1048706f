"""TagMe: spot, disambiguate, score."""
