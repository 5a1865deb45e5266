"""Seeded property tests of the two parsers that read what students write."""

import ast
import json
import os
import random
import tracemalloc
from collections import Counter, deque
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

import msgspec
import numpy as np

from grader.cases.coerce import coerce_return_value
from grader.cases.outcomes import InvalidAnswerError
from grader.messages import build_message
from grader.protocol import messages
from grader.protocol.codec import LENGTH, CodecError, Reference, decode_value, encode_value
from grader.protocol.redaction import sanitize_message
from grader.protocol.values import TYPES_BY_TAG
from grader.source import parse_statements

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 3000))
ANNOTATIONS = ["np.ndarray", "float", "tuple[np.ndarray, int] | None", "dict[str, set[int]]"]


def generate_value(rng, depth=0):
    leaves = [None, True, rng.getrandbits(70), rng.random(), -np.inf, "均\0值", b"\xff", 1j]
    leaves += [{1, 2}, np.arange(6.0).reshape(2, 3).T, np.zeros((0, 2), int), np.eye(2) > 0]
    leaves += [Fraction(1, 3), Decimal("0.10"), date(2024, 2, 29), timedelta(1, 2, 3), range(3)]
    leaves += [np.arange(3, dtype="f4"), np.array(["均", "ab"]), np.uint8(7), Counter("aab")]
    leaves += [np.array(["2024-01"], "M8[D]"), deque([1]), Reference("object", [1, 0])]
    if depth > 2 or rng.random() < 0.4:
        return rng.choice(leaves)
    members = [generate_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return rng.choice([members, tuple(members), dict(enumerate(members))])


def generate_hostile_json(rng, depth=0):
    if depth > 3 or rng.random() < 0.3:
        return rng.choice(
            [0, -1, 3, 2**31, 2**64, 1e400, None, "f", "i", "b", "O", "<U9", "1e9999", "", True]
        )
    members = [generate_hostile_json(rng, depth + 1) for _ in range(rng.randrange(4))]
    tag = rng.choice(["array", "tuple", "dict", "set", "bytes", "reference", "x", *TYPES_BY_TAG])
    return rng.choice([members, {tag: members}, {"array": ["f", *members]}, {tag: 1, "y": 2}, {}])


def test_plain_data_round_trips():
    rng = random.Random(0)
    for _ in range(300):
        value = generate_value(rng)
        assert repr(decode_value(encode_value(value))) == repr(value)


def test_integral_fraction_stays_exact():
    assert decode_value(encode_value(Fraction(3**50))) == 3**50


def test_arbitrary_bytes_decode_or_raise_in_bounded_memory():
    rng, accepted = random.Random(1), 0
    tracemalloc.start()
    for _ in range(ROUNDS):
        damaged = bytearray(encode_value(generate_value(rng)))
        for _ in range(rng.randrange(4)):
            offset = rng.randrange(len(damaged))
            damaged[offset : offset + rng.randrange(3)] = rng.choice(
                [rng.randbytes(1), b"9" * 9, b"[" * 9]
            )
        text = json.dumps(generate_hostile_json(rng)).encode()
        for message in (bytes(damaged), LENGTH.pack(len(text)) + text + rng.randbytes(30)):
            with suppress(CodecError, InvalidAnswerError):
                value = decode_value(message)
                accepted += 1
                coerce_return_value(value, "f", rng.choice(ANNOTATIONS))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0 < accepted < 2 * ROUNDS and peak < 20 * 2**20


def generate_reply(rng):
    cause = build_message("worker.exception", class_name="KeyError", text="0")
    message = build_message("worker.not_defined", name="f", cause=cause)
    location = messages.SourceLocation("m", rng.randrange(99))
    value = encode_value(generate_value(rng))
    return rng.choice(
        [
            messages.Loaded([(location, message)]),
            messages.Callback(0, value),
            messages.Returned(value, messages.Effects(value, value, [-1, 0]), "输出"),
            messages.Raised(["builtins:KeyError"], "0", message, (location,), value),
            messages.Rejected(message, (location,)),
        ]
    )


def test_replies_round_trip():
    rng = random.Random(3)
    for _ in range(300):
        reply = generate_reply(rng)
        assert messages.decode_reply(messages.encode_message(reply)) == reply


def test_arbitrary_replies_decode_or_raise_in_bounded_memory():
    rng, accepted = random.Random(4), 0
    # A byte for each element on the wire, where a decoded one would take dozens.
    dense = [["Raised", [""] * 2**22, "", {}], ["Loaded", [[]] * 2**22], ["Returned", [0] * 2**22]]
    replies = list(map(msgspec.msgpack.encode, dense))
    for _ in range(ROUNDS):
        damaged = bytearray(messages.encode_message(generate_reply(rng)))
        for _ in range(rng.randrange(3)):
            offset = rng.randrange(len(damaged))
            noise = [rng.randbytes(1), b"\xdd\xff\xff\xff\xff", b"\x91" * 9]
            damaged[offset : offset + rng.randrange(3)] = rng.choice(noise)
        replies.append(bytes(damaged))
    tracemalloc.start()
    for data in replies:
        with suppress(CodecError):
            reply = messages.decode_reply(data)
            if hasattr(reply, "message"):
                assert str(sanitize_message(reply.message))
            accepted += 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0 < accepted < ROUNDS and peak < 2**20


def test_syntax_error_affects_only_its_function():
    rng = random.Random(2)
    syntax_errors = [
        "    x = (1,",
        "    x = 'open",
        '    """open',
        "    if x",
        "\tx = 1",
        "    x = [1)",
        "  ，",
    ]
    for _ in range(300):
        blocks = [[f"def f{n}(x):", "    y = x + 1", "    return y", ""] for n in range(5)]
        broken = rng.randrange(5)
        blocks[broken].insert(rng.randrange(1, 4), rng.choice(syntax_errors))
        lines = [line for block in blocks for line in block]
        functions = [
            s for s in parse_statements("\n".join(lines)) if isinstance(s, ast.FunctionDef)
        ]
        assert [s.name for s in functions] == [f"f{n}" for n in range(5) if n != broken], lines
        assert all(lines[s.lineno - 1] == f"def {s.name}(x):" for s in functions)
