"""The space of the default measure: dense and sparse vectors of each hashtag, fitted with no labels."""
