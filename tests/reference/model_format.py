"""The model file, read and written as docs/saving.md describes it."""

import io
import struct
import zlib

import numpy as np

TYPES = [np.dtype("<f8"), np.dtype("<f4"), np.dtype("<i8")]
TEXTS = 3


def decode(data):
    """Returns the kind, and a dictionary of arrays and lists of bytes."""
    stream = io.BytesIO(data)

    def number(code):
        return struct.unpack(f"<{code}", stream.read(struct.calcsize(f"<{code}")))[0]

    def text():
        return stream.read(number("Q"))

    def value(code):
        if code == TEXTS:
            return [text() for _ in range(number("Q"))]
        shape = [number("Q") for _ in range(number("Q"))]
        size = int(np.prod(shape)) * TYPES[code].itemsize
        return np.frombuffer(stream.read(size), TYPES[code]).reshape(shape).copy()

    assert stream.read(8) == b"VIEWFOLD"
    assert number("I") == 1
    kind = text().decode()
    fields = {text().decode(): value(number("I")) for _ in range(number("Q"))}
    assert number("I") == zlib.crc32(data[:-4])
    assert stream.read() == b""
    return kind, fields


def encode(kind, fields, version=1):
    def text(content):
        return struct.pack("<Q", len(content)) + content

    def value(content):
        if isinstance(content, list):
            return struct.pack("<IQ", TEXTS, len(content)) + b"".join(map(text, content))
        header = TYPES.index(content.dtype), content.ndim, *content.shape
        return struct.pack(f"<IQ{content.ndim}Q", *header) + content.tobytes()

    parts = [text(name.encode()) + value(content) for name, content in sorted(fields.items())]
    start = b"VIEWFOLD" + struct.pack("<I", version) + text(kind.encode())
    return seal(start + struct.pack("<Q", len(fields)) + b"".join(parts))


def seal(body):
    return body + struct.pack("<I", zlib.crc32(body))
