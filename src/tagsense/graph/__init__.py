"""The Hashtag-Entity graph: mergeable counts, entity edges, stored form."""
