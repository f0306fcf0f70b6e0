"""Encodes Prometheus remote writes from the specification, not from the server's .proto file."""

import struct
from collections.abc import Iterable, Mapping

import snappy

WRITE_HEADERS = {
    "Content-Type": "application/x-protobuf",
    "Content-Encoding": "snappy",
    "X-Prometheus-Remote-Write-Version": "0.1.0",
}
STALE = struct.pack("<Q", 0x7FF0000000000002)

# A time in milliseconds, and a number or STALE.
Sample = tuple[int, float | bytes]


def varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes(encoded + bytes([number]))


def _field(number: int, content: bytes) -> bytes:
    return varint(number << 3 | 2) + varint(len(content)) + content


def encode_labels(labels: Mapping[str, str]) -> bytes:
    """In the order given, so that a test can break the rule that they be sorted."""
    return b"".join(
        _field(1, _field(1, name.encode()) + _field(2, value.encode()))
        for name, value in labels.items()
    )


def encode_series(labels: bytes, samples: Iterable[Sample]) -> bytes:
    parts = [labels]
    for time, value in samples:
        bits = value if isinstance(value, bytes) else struct.pack("<d", value)
        parts.append(_field(2, b"\x09" + bits + b"\x10" + varint(time)))
    return _field(1, b"".join(parts))


def compress(series: Iterable[bytes]) -> bytes:
    return bytes(snappy.compress(b"".join(series)))


def encode_write(series: Iterable[tuple[Mapping[str, str], Iterable[Sample]]]) -> bytes:
    return compress(encode_series(encode_labels(labels), samples) for labels, samples in series)
