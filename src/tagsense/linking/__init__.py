"""Entity linking after TagMe: spot, disambiguate, score. The defaults are here, where importing is cheap."""

from typing import Literal

Method = Literal["posts", "tagme"]

RHO = 0.15  # Ferragina, Piccinno and Santoro 2015, section 3
EPSILON = 0.15  # as in TagMe's source
