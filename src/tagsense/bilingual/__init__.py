"""Twin feeds: aligning posts, learning a hashtag glossary, and translating."""
