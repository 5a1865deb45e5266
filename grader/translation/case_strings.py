"""Find the strings in test modules that can reach a report, without running the modules.

The search starts at the text parameters of `expect` and `plot` and at `assert` messages. It follows
names back through assignments, loops, the arguments of helper functions and `parametrize`.
"""

import ast
import inspect
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from grader.cases import expect, plot
from grader.course.translation import PLACEHOLDER

_TEXT_PARAMETERS = {"name", "names", "message", "label", "caption"}
_FORWARDING_CALLS = {"zip", "enumerate", "list", "tuple", "sorted", "reversed", "items", "values"}
_CODE_NAME = re.compile(r"\w*[_\d]\w*")
_Variable = tuple[ast.AST | None, str]  # the enclosing top-level function, and the name


def extract_case_strings(modules: Iterable[str], helper_modules: Iterable[str]) -> list[str]:
    """Return the strings of `modules`, and of the functions they call in `helper_modules`."""
    trees = [ast.parse(source) for source in modules]
    tracer = _Tracer([*trees, *map(ast.parse, helper_modules)])
    strings: list[str] = []
    for node in tracer.walk_reachable(trees):
        for argument in _list_text_arguments(node):
            strings += tracer.trace_strings(argument)
    # The index in a name such as "cov[0]" is code, and the translator keeps it.
    strings = [re.sub(r"^([\w{} ]+)\[.*\]$", r"\1", string) for string in strings]
    return [string for string in dict.fromkeys(strings) if _has_words(string)]


def _has_words(string: str) -> bool:
    literal_text = PLACEHOLDER.sub(" ", string)
    return bool(re.search(r"[^\W\d_]{2}", literal_text)) and not _CODE_NAME.fullmatch(string)


def _get_name(node: ast.AST) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _list_text_arguments(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Assert(msg=ast.expr() as message):
            return [message]
        case ast.Call(func=ast.Attribute(ast.Name("expect" | "plot" as module), name)):
            function = getattr(expect if module == "expect" else plot, name, None)
            parameters = inspect.signature(function).parameters if callable(function) else {}
            text_parameters = (
                _TEXT_PARAMETERS | {"x", "y"} if name == "compare" else _TEXT_PARAMETERS
            )
            arguments = _bind_arguments(node, list(parameters))
            texts = [value for key, value in arguments.items() if key in text_parameters]
            return texts + [keyword.value for keyword in node.keywords if keyword.arg is None]
    return []


def _bind_arguments(call: ast.Call, parameters: list[str]) -> dict[str, ast.expr]:
    """Arguments after a `*sequence` are aligned with the last parameters that they can fill."""
    keywords = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    parameters = [name for name in parameters if name not in keywords]
    arguments = dict(zip(parameters, call.args, strict=False))
    stars = [index for index, value in enumerate(call.args) if isinstance(value, ast.Starred)]
    if stars:
        trailing = call.args[stars[-1] + 1 :]
        text_indices = [i for i, name in enumerate(parameters) if name in _TEXT_PARAMETERS]
        end = text_indices[-1] + 1 if text_indices else len(parameters)
        arguments = dict(zip(parameters, call.args[: stars[0]], strict=False))
        arguments |= dict(zip(reversed(parameters[:end]), reversed(trailing), strict=False))
    return arguments | keywords


class _Tracer:
    def __init__(self, trees: list[ast.Module]) -> None:
        self._scopes: dict[ast.AST, ast.AST | None] = {}
        self._functions: dict[str, list[ast.FunctionDef]] = defaultdict(list)
        self._values: dict[_Variable, list[ast.expr]] = defaultdict(list)
        self._visited: set[ast.AST] = set()
        for statement in (statement for tree in trees for statement in tree.body):
            scope = statement if isinstance(statement, ast.FunctionDef | ast.ClassDef) else None
            for node in ast.walk(statement):
                self._scopes[node] = scope
                if isinstance(node, ast.FunctionDef):
                    self._functions[node.name].append(node)
        for node in list(self._scopes):
            self._record_bindings(node)

    def walk_reachable(self, trees: list[ast.Module]) -> Iterator[ast.AST]:
        """Yield the nodes of `trees`, and of each function that they name, transitively."""
        pending: list[ast.AST] = [statement for tree in trees for statement in tree.body]
        for root in pending:
            for node in ast.walk(root):
                yield node
                pending += [f for f in self._functions.get(_get_name(node), []) if f not in pending]

    def _record_bindings(self, node: ast.AST) -> None:
        scope = self._scopes[node]
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    self._bind_target(scope, target, value)
            case ast.AugAssign(ast.Name() as target, ast.Add(), value):
                self._bind_target(scope, target, ast.BinOp(target, ast.Add(), value))
            case ast.For(target, iterable) | ast.comprehension(target, iterable):
                for value in getattr(iterable, "elts", [iterable]):
                    self._bind_target(scope, target, value)
            case ast.arguments(args=parameters, defaults=defaults):
                for parameter, value in zip(parameters[::-1], defaults[::-1], strict=False):
                    self._values[scope, parameter.arg].append(value)
            case ast.Call(ast.Attribute(attr="parametrize"), [ast.Constant(str(names)), rows, *_]):
                target = ast.parse(names.strip(), mode="eval").body
                for value in getattr(rows, "elts", [rows]):
                    self._bind_target(scope, target, value)
            case ast.Call(callee):
                for function in self._functions.get(_get_name(callee), []):
                    parameter_names = [parameter.arg for parameter in function.args.args]
                    for name, value in _bind_arguments(node, parameter_names).items():
                        self._values[self._scopes[function], name].append(value)

    def _bind_target(self, scope: ast.AST | None, target: ast.expr, value: ast.expr) -> None:
        match target, value:
            case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
                for item_target, item in zip(targets, values, strict=True):
                    self._bind_target(scope, item_target, item)
            case ast.Tuple(targets), _:
                for item_target in targets:
                    self._bind_target(scope, item_target, value)
            case ast.Name(name), _:
                self._values[scope, name].append(value)

    def trace_strings(self, node: ast.expr) -> Iterator[str]:
        """Yield each string or template that the expression `node` may evaluate to or contain."""
        if node in self._visited:
            return
        self._visited.add(node)
        sources: list[ast.expr] = []
        match node:
            case ast.Constant(str(text)):
                yield text
            case ast.JoinedStr() | ast.BinOp(op=ast.Add()):
                fields: dict[str, ast.expr] = {}
                yield from _build_templates(node, fields)
                sources = list(fields.values())
            case ast.Name(name):
                local_values = self._values.get((self._scopes.get(node), name))
                sources = local_values or self._values.get((None, name), [])
            case ast.Attribute(attr=name):
                sources = self._values.get((None, name), [])
            case ast.Tuple(items) | ast.List(items) | ast.Dict(values=items):
                sources = items
            case ast.IfExp(_, first, second):
                sources = [first, second]
            case ast.Subscript(value) | ast.Starred(value) | ast.DictComp(value=value):
                sources = [value]
            case ast.ListComp(value) | ast.GeneratorExp(value):
                sources = [value]
            case ast.Call(callee, arguments) if _get_name(callee) in _FORWARDING_CALLS:
                sources = [*arguments, getattr(callee, "value", callee)]
        for source in sources:
            yield from self.trace_strings(source)


def _build_templates(node: ast.expr, fields: dict[str, ast.expr]) -> list[str]:
    """Return the variants of an f-string or concatenation, adding its placeholders to `fields`."""
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.FormattedValue(value):
            return _build_templates(value, fields)
        case ast.IfExp(_, ast.Constant(str(first)), ast.Constant(str(second))):
            return [first, second]
        case ast.JoinedStr(parts):
            variants = [_build_templates(part, fields) for part in parts]
            return list(map("".join, product(*variants)))
        case ast.BinOp(left, ast.Add(), right):
            return _build_templates(ast.JoinedStr([left, right]), fields)
    name = node.id if isinstance(node, ast.Name) else "value"
    if name in fields:
        name += str(len(fields) + 1)
    fields[name] = node
    return [f"{{{name}}}"]
