"""What each signal adds to the log odds of a link, by kind of knowledge base."""

# Fitted by training/linker.py.
WIKIPEDIA = {
    "bias": 1.46,
    "link_probability": 0.29,
    "length": 1.08,
    "common_noun": -0.88,
    "marked": 1.41,
    "part_of_name": -2.33,
    "part_of_tag": -3.18,
    "spans_punctuation": -0.37,
    "loose_end": -1.25,
    "commonness": 0.96,
    "prominence": 0.31,
    "own_title": 0.67,
    "namesake": -2.96,
    "everyday_name": -0.44,
    "everyday_name_in_lower_case": -0.46,
    "marked_but_no_name": -1.5,
    "coherence": 1.59,
}

# Phrases learnt from posts have one sense each, and their link probability was measured on such posts, so
# it decides nearly alone: 0.1 gives a rho just over 0.15.
PHRASES = {"bias": 0.6, "link_probability": 1.0, "part_of_tag": -1.0, "spans_punctuation": -3.0}

WEIGHTS = {"wikipedia": WIKIPEDIA, "posts": PHRASES}
