"""A corpus small enough to work out by hand, and its tiny Wikipedia. All of it is invented."""

from pathlib import Path

import numpy as np

from tests.dumps import write_dump

EXAMPLES = Path(__file__).parents[1] / "examples"

ENTITIES = ["Falcon", "Heron", "Oboe", "Viola"]
# In-links: Falcon from pages 0-3, Heron 0-1, Oboe and Viola 4-5. With 94 others there are 104 articles.
LINKS = ["[[Falcon]] [[Heron]]"] * 2 + ["[[Falcon]]"] * 2 + ["[[Oboe]] [[Viola]]"] * 2
PAGES = {
    "Falcon": "A '''falcon''' is a bird of prey. [[Category:Raptors]]",
    "Heron": "A '''heron''' is a wading bird. [[Category:Birds]]",
    "Oboe": "An '''oboe''' is a woodwind. [[Category:Instruments]]",
    "Viola": "A '''viola''' has strings. [[Category:Instruments]]",
    **{f"Linker {name}": text for name, text in zip("abcdef", LINKS, strict=True)},
    **{f"Filler {number}x": "Nothing much." for number in range(94)},
    "Category:Raptors": "[[Category:Birds]]",
    "Category:Birds": "[[Category:Animals]]",
    "Category:Animals": "[[Category:Life]] [[Category:Raptors]]",
    "Category:Life": "",
    "Category:Instruments": "",
}
FALCON_HERON = 1 - np.log(4 / 2) / np.log(104 / 2)
RELATEDNESS = np.array([[0, FALCON_HERON, 0, 0], [FALCON_HERON, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]])

POSTS = [
    "a Falcon dives #sky",
    "the Falcon and the Oboe #sky",
    "my Falcon hears an Oboe #Sky #mix",
    "a Heron waits #pond",
    "one Heron two Heron #pond #mix",
    "a Heron and a Viola #pond",
    "Viola with Oboe #band #mix",
    "Viola and Oboe again #band",
    "my Viola #band #once",
    "nothing here #empty",
]
HASHTAGS = ["band", "empty", "mix", "once", "pond", "sky"]
COUNTS = np.array([[0, 0, 2, 3], [0, 0, 0, 0], [1, 1, 2, 1], [0, 0, 0, 1], [0, 3, 0, 1], [3, 0, 2, 0]])
WEIGHTS = COUNTS * (COUNTS > 1)


def build_tiny_kb(folder):
    from tagsense.kb.wikipedia.build import build_kb

    build_kb(write_dump(folder / "tiny.xml", PAGES), folder / "kb")
    return folder / "kb"
