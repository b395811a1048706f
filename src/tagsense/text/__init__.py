"""What a post is made of: tokens, hashtags, words, layout, language and length."""
