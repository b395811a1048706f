"""The default measure: one vector a hashtag, fused from static word vectors and the corpus's own usage."""
