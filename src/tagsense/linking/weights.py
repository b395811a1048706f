"""What each signal adds to the log odds of a link, by kind of knowledge base."""

# Fitted by training/linker.py.
WIKIPEDIA = 

PHRASES = {"bias": 0.0, "link_probability": 1.0, "part_of_mention": -3.0, "spans_punctuation": -3.0}

WEIGHTS = {"wikipedia": WIKIPEDIA, "posts": PHRASES}
