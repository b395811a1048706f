"""Entity linking after TagMe: spot, disambiguate, score."""
