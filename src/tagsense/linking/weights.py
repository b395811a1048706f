"""What each signal adds to the log odds of a link, by kind of knowledge base."""

# Fitted by training/linker.py.
WIKIPEDIA = {
    "bias": 2.35,
    "link_probability": 0.37,
    "commonness": 0.93,
    "namesake": -3,
    "part_of_tag": -1.49,
    "part_of_mention": -1.58,
    "prominence": 0.33,
    "length": 1.09,
    "part_of_name": -2.39,
    "capital": 1.14,
    "spans_punctuation": -0.86,
    "everyday_name": -0.46,
    "capital_on_no_name": -1.32,
    "common_noun": -1.03,
    "loose_end": -0.75,
    "everyday_name_in_lower_case": -0.36,
    "own_title": 0.35,
    "coherence": 2,
}

PHRASES = {"bias": 0.0, "link_probability": 1.0, "part_of_mention": -3.0, "spans_punctuation": -3.0}

WEIGHTS = {"wikipedia": WIKIPEDIA, "posts": PHRASES}
