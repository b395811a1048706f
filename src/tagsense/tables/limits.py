"""How large users' input may be. Each limit is a guess, far above real use."""

POST_CHARACTERS = 200_000
LINE_BYTES = 32 << 20
JSON_DEPTH = 200
COLUMNS = 2_000
SHEET_CELLS = 30_000_000

# A packed file may always unpack to UNPACKED_BYTES, and beyond that to UNPACKED_RATIO times its size.
UNPACKED_BYTES = 256 << 20
UNPACKED_RATIO = 200
