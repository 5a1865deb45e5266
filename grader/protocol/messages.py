"""Every request that a worker receives and every reply that it sends.

Arguments and return values are byte strings in the format of codec.py.
"""

from typing import Annotated, Literal, NamedTuple

import msgspec

from grader.messages import Message
from grader.protocol.codec import CodecError

MAX_LIST_LENGTH = 20
_Bounded = msgspec.Meta(max_length=MAX_LIST_LENGTH)
_MAX_SMALL_REPLY_BYTES = 1 << 20


class SourceLocation(NamedTuple):
    module: str
    line: int


Trace = Annotated[tuple[SourceLocation, ...], _Bounded]  # innermost frame last
SkippedStatement = tuple[SourceLocation, Message]


class ZygoteOptions(msgspec.Struct):
    runtime_directory: str
    memory_bytes: int
    scratch_bytes: int
    backend: str
    denied_paths: list[str]
    preload: list[str]
    control_fd: int = -1  # of a forking zygote
    port: int = 0  # that a spawned worker connects to
    token: str = ""  # that a spawned worker identifies itself with


class ModuleLinks(msgspec.Struct, frozen=True):
    """How one submitted module is connected to the others."""

    imports: dict[str, str] = {}  # imported name -> module, where the two differ
    borrowed_names: tuple[str, ...] = ()  # exercises that it uses, and another module attempts
    ignored_lines: tuple[int, ...] = ()  # untouched stubs that would override an attempt


class Layout(msgspec.Struct, frozen=True):
    """What a submission has besides one file for each chapter."""

    attempts: dict[str, tuple[str, ...]] = {}  # exercise -> modules, in tie-break order
    links: dict[str, ModuleLinks] = {}  # by module
    data: dict[str, bytes] = {}  # by path
    cells: dict[str, tuple[tuple[int, int], ...]] = {}  # by module, as in `SourceFile`


class _Tagged(msgspec.Struct, tag=True, array_like=True):
    pass


class Setup(_Tagged):
    """The first request to a worker. It has no reply."""

    files: dict[str, tuple[str, str]]  # module -> (path, source)
    allowed_imports: tuple[str, ...]
    fatal_statements: list[SkippedStatement]  # each ended an earlier worker
    output_limit: int
    answer_limit: int
    layout: Layout


class Load(_Tagged):
    """Reset the interpreter's state, then run a module's top level. The reply is `Loaded`."""

    module: str


class StartCase(_Tagged):
    """Seed the random generators, and release all handles. It has no reply."""


class Call(_Tagged):
    """Call `name` in `module`, or apply `operation` to the first argument."""

    module: str
    name: str
    arguments: bytes
    operation: str = ""  # a key of worker.objects.OPERATIONS
    # "values": the result must be plain data. "containers": it may hold handles.
    # "objects": iterators and containers with methods of their own become handles too.
    result_mode: Literal["values", "containers", "objects"] = "values"
    tracks_arguments: bool = False  # report the arguments that the call changes in place
    value_classes: tuple[str, ...] = ()  # provided dataclasses and enums, which cross by value
    object_classes: tuple[str, ...] = ()  # the other declared classes, which never do
    index: int = 0  # in its case
    shared_changes: bytes = b""  # by the case, as in sharing.py


class CallbackResult(_Tagged):
    value: bytes
    is_exception: bool = False


class Loaded(_Tagged):
    skipped: Annotated[list[SkippedStatement], _Bounded]


class Callback(_Tagged):
    """Student code calls a function that the case passed in, and waits for `CallbackResult`."""

    handle: int
    arguments: bytes


class Effects(msgspec.Struct, array_like=True):
    """What a call with `tracks_arguments` did, besides returning or raising."""

    changed_arguments: bytes = b""  # {index among the positional, then keyword arguments: value}
    shared_changes: bytes = b""  # to the values of earlier calls, as in sharing.py
    retained_indices: Annotated[list[int], _Bounded] = []  # the solution still refers to these


class Returned(_Tagged):
    value: bytes
    effects: Effects | None = None
    output: str = ""
    error_output: str = ""


class Raised(_Tagged):
    class_names: Annotated[list[str], _Bounded]  # "module:name", in method resolution order
    text: str  # str() of the exception
    message: Message
    trace: Trace = ()
    state: bytes = b""  # the exception's args and attributes
    effects: Effects | None = None
    output: str = ""
    error_output: str = ""


class Rejected(_Tagged):
    """The function is missing, or its return value cannot be encoded."""

    message: Message
    trace: Trace = ()
    output: str = ""
    error_output: str = ""


Request = Setup | Load | StartCase | Call | CallbackResult
CallResult = Returned | Raised | Rejected
Reply = Loaded | Callback | CallResult

encode_message = msgspec.msgpack.Encoder().encode
decode_request = msgspec.msgpack.Decoder(Request).decode
_reply_decoder = msgspec.msgpack.Decoder(Reply)
_large_reply_decoder = msgspec.msgpack.Decoder(Callback | Returned)


def decode_reply(data: bytes) -> Reply:
    """Validate untrusted bytes. A reply that can nest must be small, which bounds the memory."""
    decoder = _large_reply_decoder if len(data) > _MAX_SMALL_REPLY_BYTES else _reply_decoder
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise CodecError(f"invalid reply: {error}") from None
