"""The bytes of a file or of a zip's member, unpacked within limits."""

import bz2
import gzip
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from tagsense.base.errors import TagsenseError
from tagsense.tables import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHUNK_BYTES = 8 << 20
PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zstd")

_ORDINARY_RATIO = 40  # a guess at how well real text compresses
_LONG_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_UNPACKERS: dict[tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d%s" % (n, mark) for n in range(1, 10) for mark in (b"1AY&SY", b"\x17r")): bz2.open,
    (b"\xfd7zXZ\x00",): lzma.open,
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"): lambda raw: zstd.open(raw, options=_LONG_WINDOW),
}
_DAMAGE = (EOFError, OSError, lzma.LZMAError, zlib.error, zstd.ZstdError, zipfile.BadZipFile)


def unpacker(head: bytes) -> Callable[[IO[bytes]], Any] | None:
    """What opens a stream that starts with these bytes, if it is compressed."""
    return next((opener for marks, opener in _UNPACKERS.items() if head.startswith(marks)), None)


def unpacked_chunks(raw: IO[bytes], name: str, budget: int | None = None) -> Iterator[bytes]:
    """A stream's bytes, decompressed if need be, to at most `budget` or else the usual limit."""
    with naming_damage(name):
        opener = unpacker(raw.read(16))
        raw.seek(0)
        stream = opener(raw) if opener else raw
        size, looked_ahead = 0, False
        while chunk := stream.read(CHUNK_BYTES):
            size += len(chunk)
            check_unpacked(name, size, budget or allowance(raw.tell()))
            if size > _ORDINARY_RATIO * raw.tell() and not looked_ahead:
                # Bytes are far cheaper than rows: look for a decompression bomb before any are made.
                looked_ahead = True
                for ahead in range(size, size + limits.UNPACKED_BYTES, CHUNK_BYTES):
                    if more := len(stream.read(CHUNK_BYTES)):
                        check_unpacked(name, ahead + more, budget or allowance(raw.tell()))
                stream.seek(size)
            yield chunk


def allowance(packed: int) -> int:
    """How many bytes this many packed bytes may become."""
    return max(limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * packed)


def check_unpacked(name: str, size: int, budget: int) -> None:
    if size > budget:
        raise TagsenseError(
            f"{name} unpacks to over {limits.UNPACKED_RATIO} times its size, which is the limit: "
            "if you trust it, unpack it first"
        )


@contextmanager
def naming_damage(name: str) -> Iterator[None]:
    """Turn what the decompressors raise into one line about the file."""
    try:
        yield
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise TagsenseError(f"{name} is cut short or damaged: {error}") from error
    except (NotImplementedError, RuntimeError) as error:  # zipfile: a password, or a rare method
        raise TagsenseError(f"{name} cannot be unpacked: unpack it with another program") from error
