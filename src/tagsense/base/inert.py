"""Keep users' text from steering a terminal."""

import re

# C0 and C1 controls, line separators, and the overrides that reorder the rest of a line.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_SHORT_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}


def printable(text: str, keep: str = "\n\t") -> str:
    """Spell out control characters, but for those to `keep`, as JSON would: so JSON stays valid."""

    def spelled(found: re.Match[str]) -> str:
        return found[0] if found[0] in keep else _SHORT_ESCAPES.get(found[0], f"\\u{ord(found[0]):04x}")

    return _CONTROLS.sub(spelled, text)
