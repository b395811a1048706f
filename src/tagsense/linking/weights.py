"""What each signal adds to the log odds of a link, by kind of knowledge base."""

# Fitted by training/linker.py.
WIKIPEDIA = {
    "bias": 1.43,
    "link_probability": 0.33,
    "length": 1.19,
    "common_noun": -0.77,
    "marked": 1.25,
    "part_of_name": -2.07,
    "part_of_tag": -3.39,
    "spans_punctuation": -0.14,
    "loose_end": -0.47,
    "commonness": 0.92,
    "prominence": 0.3,
    "own_title": 0.72,
    "namesake": -2.63,
    "everyday_name": -0.36,
    "everyday_name_in_lower_case": -0.64,
    "marked_but_no_name": -1.81,
    "coherence": 1.77,
}

# Phrases learnt from posts have one sense each, and their link probability was measured on such posts, so
# it decides nearly alone: 0.1 gives a rho just over 0.15.
PHRASES = {"bias": 0.6, "link_probability": 1.0, "part_of_tag": -1.0, "spans_punctuation": -3.0}

WEIGHTS = {"wikipedia": WIKIPEDIA, "posts": PHRASES}
