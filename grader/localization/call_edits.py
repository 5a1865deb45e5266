"""Edits that change which function is called, or its arguments."""

import ast
import builtins
from collections.abc import Iterator
from itertools import combinations

from grader.localization.operator_edits import SYMBOLS, swap_items
from grader.localization.profile import INTEGER
from grader.localization.sites import Replacement, Site

# The names on one line are easily confused with each other.
_CONFUSED_FUNCTIONS = """
    sum mean max min prod
    mean median
    std var mean
    argmax argmin max min
    max maximum
    min minimum
    maximum minimum
    sort argsort sorted unique
    sum cumsum
    cumsum cumprod
    any all
    log log2 log10 log1p exp
    sqrt square abs
    floor ceil round int float
    zeros ones empty eye
    zeros_like ones_like empty_like
    dot outer multiply matmul
    inv pinv
    eig eigh
    eigvals eigvalsh
    det trace
    trace diag sum
    hstack vstack column_stack concatenate stack
    tril triu
    tile repeat
    array copy
    sin cos tanh sign
    cov corrcoef
    isnan isinf isfinite
    append extend add
    add update
    remove pop discard
    pop popleft
    union intersection difference
    keys values items
    index count
    list set tuple sorted
    combinations permutations combinations_with_replacement
    comb perm
    normal uniform
    random standard_normal
    rand randn
"""
_GROUPS = [line.split() for line in _CONFUSED_FUNCTIONS.strip().split("\n")]
_REDUCTIONS = "sum mean max min amax amin prod std var median norm any all argmax argmin reduce"
_AXIS_FUNCTIONS = f"{_REDUCTIONS} sort argsort cumsum concatenate stack diff unique repeat flip"
_CONSTRUCTORS = "zeros ones empty full zeros_like ones_like empty_like full_like array asarray eye"
_KEYWORDS = {
    _AXIS_FUNCTIONS: ["axis=0", "axis=1", "axis=-1"],
    _REDUCTIONS: ["keepdims=True"],
    _CONSTRUCTORS: ["dtype=float", "dtype=int", "dtype=bool"],
    "std var cov": ["ddof=0", "ddof=1"],
    "cov corrcoef": ["rowvar=False"],
    "argsort": ["kind='stable'"],
    "sorted sort": ["reverse=True"],
    "vander": ["increasing=True"],
    "svd": ["full_matrices=False"],
    "choice": ["replace=False"],
    "norm": ["ord=1"],
    "searchsorted": ["side='right'"],
    "reshape ravel flatten": ["order='F'"],
    "tril triu triu_indices tril_indices": ["k=1", "k=-1"],
    "linspace": ["endpoint=False"],
    "enumerate": ["start=1"],
    "isclose allclose": ["rtol=0", "atol=0"],
}
_KEYWORD_KINDS = {"axis": "axis", "keepdims": "shape", "dtype": "dtype"}


def change_call(site: Site) -> Iterator[Replacement]:
    if not isinstance(call := site.node, ast.Call):
        return
    if any(isinstance(node, ast.Starred) for node in call.args):
        return
    callee = site.context.format_operand(call.func)
    name = callee.rpartition(".")[2]
    positional = [ast.unparse(argument) for argument in call.args]
    keywords = [ast.unparse(keyword) for keyword in call.keywords]
    yield from _change_callee(site, call, callee, ", ".join(positional + keywords))
    kind = "range" if name in ("range", "arange") else "arguments"
    for tier, arguments in _change_positional(site, name, positional):
        yield tier, kind, f"{callee}({', '.join(arguments + keywords)})"
    options = [f"{keyword.arg}=" for keyword in call.keywords]  # each removes its keyword
    for names, texts in _KEYWORDS.items():
        if name in names.split():
            options += texts
    for option in options:
        keyword, _, value = option.partition("=")
        arguments = positional + [text for text in keywords if not text.startswith(f"{keyword}=")]
        if value:
            arguments.append(option)
        yield 1, _KEYWORD_KINDS.get(keyword, "arguments"), f"{callee}({', '.join(arguments)})"
        if keyword == "axis" and value and name in _REDUCTIONS.split() and not keywords:
            yield 1, "axis", f"{callee}({', '.join(arguments)}, keepdims=True)"
    if call.args and isinstance(inner := call.args[0], ast.BinOp):
        left, right = map(site.context.format_operand, (inner.left, inner.right))
        others, symbol = ", ".join(positional[1:] + keywords), SYMBOLS[type(inner.op)]
        yield 1, "grouping", f"{callee}({left}, {others}) {symbol} {right}"
        yield 1, "grouping", f"{left} {symbol} {callee}({right}, {others})"
    if len(call.args) == 1 and isinstance(inner := call.args[0], ast.Call) and inner.args:
        first, *rest = map(ast.unparse, [*inner.args, *inner.keywords])
        arguments = [f"{callee}({', '.join([first, *keywords])})", *rest]
        yield 1, "order", f"{site.get_text(inner.func)}({', '.join(arguments)})"


def _change_callee(
    site: Site, call: ast.Call, callee: str, arguments: str
) -> Iterator[Replacement]:
    owner, dot, name = callee.rpartition(".")
    is_method = isinstance(call.func, ast.Attribute) and (
        site.context.get_type(call.func.value).kind != "other"
    )
    for other in (other for group in _GROUPS if name in group for other in group):
        yield 1, "function", f"{owner}{dot}{other}({arguments})"
        if not owner and other != "sorted":
            yield 1, "function", f"_np.{other}({arguments})"
    operands = f"{owner}, {arguments}" if is_method else arguments
    if is_method:
        yield 1, "extra_term", owner
    else:
        yield 2, "function", f"_math.{name}({arguments})"
    if call.args:
        yield 1, "extra_term", site.context.format_operand(call.args[0])
    if name in ("sum", "max"):
        yield 2, "function", f"_np.logaddexp.reduce({operands})"
    elif name == "norm":
        yield 1, "missing_term", f"{site.operand} ** 2"
    elif name == "set":
        yield 1, "function", f"dict.fromkeys({arguments})"
    elif name == "sorted":
        yield 1, "function", f"list({arguments})[::-1]"
    elif name in ("sort", "reverse") and is_method:
        yield 1, "function", f"sorted({operands})" if name == "sort" else f"{owner}[::-1]"
    elif name in ("append", "extend") and is_method and len(call.args) == 1:
        yield 1, "function", f"{owner} + " + (f"[{arguments}]" if name == "append" else arguments)
    elif name == "solve" and arguments:
        yield 1, "function", f"_np.linalg.lstsq({arguments}, rcond=None)[0]"
    elif name in ("argmax", "argmin") and not call.keywords:
        yield 2, "function", f"_np.size({operands}) - 1 - _np.{name}(_np.flip({operands}))"
    if site.context.get_type(call).kind == "unknown" and len(call.args) == 1:
        yield 1, "index", f"{callee}[{site.get_text(call.args[0])}]"


def _change_positional(site: Site, name: str, texts: list[str]) -> Iterator[tuple[int, list[str]]]:
    for first, second in combinations(range(min(len(texts), 6)), 2):
        yield 1, swap_items(texts, first, second)
    if len(texts) > 1:
        yield 1, [f"({', '.join(texts)})"]
        for index in range(len(texts)):
            yield 1, texts[:index] + texts[index + 1 :]
    if name in ("range", "arange") and texts:
        yield 1, ["1", texts[-1]]
        if len(texts) < 3:
            start = texts[0] if len(texts) == 2 else "0"
            yield 1, [f"{start} + 1", f"{texts[-1]} + 1"]
            yield 1, [f"{texts[-1]} - 1", f"{start} - 1", "-1"]
            yield 1, [*texts, "-1"]
        for variable, value in site.scope.items():
            if value == INTEGER:
                yield 2, [variable, texts[-1]]
                yield 2, [f"{variable} + 1", texts[-1]]
    elif site.operand.startswith(f"{name}(") and not hasattr(builtins, name):
        for variable in site.scope:  # a parameter with a default may have been left out
            yield 1, [*texts, variable]
