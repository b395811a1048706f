"""What each signal adds to the log odds of a link, by kind of knowledge base."""

# Fitted by training/linker.py.
WIKIPEDIA = {
    "bias": 1.46,
    "link_probability": 0.3,
    "length": 1.1,
    "capital": 1.67,
    "part_of_name": -2.38,
    "part_of_tag": -1.36,
    "part_of_mention": -2.08,
    "spans_punctuation": -0.42,
    "loose_end": -1.27,
    "common_noun": -0.87,
    "commonness": 0.96,
    "prominence": 0.31,
    "own_title": 0.64,
    "namesake": -3.01,
    "everyday_name": -0.52,
    "everyday_name_in_lower_case": -0.3,
    "capital_on_no_name": -1.62,
    "coherence": 2.0,
}

PHRASES = {"bias": 0.0, "link_probability": 1.0, "part_of_mention": -3.0, "spans_punctuation": -3.0}

WEIGHTS = {"wikipedia": WIKIPEDIA, "posts": PHRASES}
