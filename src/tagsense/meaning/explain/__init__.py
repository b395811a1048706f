"""What one hashtag means, with the evidence."""
