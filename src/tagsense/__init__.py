"""tagsense tells you what hashtags mean, and carries them across languages.

Each name is imported on first use, so that a program pays only for what it calls.
"""

import lazy_loader

__version__ = "0.2.0"

# The names are listed once, in __init__.pyi, where type checkers read them too.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
