"""Load a student's modules, and find the functions in them."""

import builtins
import os
import sys
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import partial
from types import ModuleType
from typing import Any

from grader.messages import Message, build_message
from grader.protocol.messages import Layout, ModuleLinks, SkippedStatement, SourceLocation
from grader.worker import determinism, ipython, state
from grader.worker.compiler import CLASS_DECORATOR, Statement, compile_statements
from grader.worker.data import DataDirectory
from grader.worker.exceptions import describe_exception

# They would work in `check` and fail under confinement.
_PROCESS_MODULES = ("multiprocessing", "subprocess")
# A fixed list, so that the message does not depend on what the grading machine has installed.
_KNOWN_LIBRARIES = """
    PIL autograd cv2 cvxopt cvxpy hmmlearn ipywidgets jax joblib keras lightgbm matplotlib
    mpl_toolkits networkx numba numpy pandas plotly polars pylab pytest requests scipy seaborn
    skimage sklearn statsmodels sympy tensorflow torch torchvision tqdm xgboost yaml
    babel chardet dateutil jinja2 libarchive msgspec openpyxl pip psutil setuptools
""".split()  # noqa: SIM905
_NO_LINKS = ModuleLinks()


class FunctionNotFoundError(Exception):
    """The function is not in its file, or its definition could not run."""

    def __init__(self, message: Message, statement: Statement | None = None) -> None:
        self.message = message
        self.line = statement.error_line if statement else 0


class Loader:
    def __init__(
        self,
        files: dict[str, tuple[str, str]],
        allowed_imports: Sequence[str],
        fatal_statements: Sequence[SkippedStatement] = (),
        on_statement: Callable[[SourceLocation | None], None] = lambda location: None,
        layout: Layout | None = None,
        scratch_directory: str = "",
        source_directory: str = "",
    ) -> None:
        """`files` maps a module to its (path, source). `fatal_statements` are not run again.

        `on_statement` gets the location of each top-level statement before it runs, then None.
        Tracebacks and debuggers find the files under `source_directory`.
        """
        self.files, self.allowed_imports = files, allowed_imports
        self.layout = layout or Layout()
        self._data_directory = DataDirectory(scratch_directory, self.layout.data)
        self._selected_module = ""
        self._code_paths = {m: os.path.join(source_directory, p) for m, (p, _) in files.items()}
        self.modules_by_path = {path: module for module, path in self._code_paths.items()}
        self.skipped: list[SkippedStatement] = []
        self._fatal_statements, self._on_statement = fatal_statements, on_statement
        self._statements: dict[str, list[Statement]] = {}
        self._definitions: dict[str, dict[str | None, Statement]] = {}  # the last of each name
        self._modules: dict[str, ModuleType] = {}
        self._location: SourceLocation | None = None
        self._builtins = vars(builtins) | {
            "id": determinism.get_identity,
            CLASS_DECORATOR: determinism.stabilize_hash,
            "__grader_loader__": self,  # for a tool that runs as one of the files
        }

    def reset(self) -> None:
        """Discard the loaded modules, and restore the interpreter state that they can change."""
        for name, module in self._modules.items():
            if sys.modules.get(f"exercises.{name}") is module:
                del sys.modules[f"exercises.{name}"]
            vars(module).clear()  # breaks the cycles, so that its memory is freed at once
        self._modules.clear()
        state.restore_interpreter()

    def select_module(self, name: str) -> str:
        """Take exercises from module `name`. Restore its data, and return its working directory."""
        self._selected_module = name
        return self._data_directory.restore_files(self.files[name][0] if name in self.files else "")

    def resolve_module(self, chapter: str, name: str) -> str:
        """Return the module that provides the exercise `name` of `chapter`."""
        modules = self.layout.attempts.get(name, (chapter,))
        return self._selected_module if self._selected_module in modules else modules[0]

    def load_module(self, name: str) -> ModuleType:
        if name in self._modules:
            return self._modules[name]
        path, source = self.files[name]
        module = self._modules[name] = ModuleType(f"exercises.{name}")
        links, namespace = self.layout.links.get(name, _NO_LINKS), vars(module)
        module_builtins = self._builtins | ipython.build_builtins(namespace)
        module_builtins["__import__"] = partial(self._import_module, links.imports)
        file_path = self._code_paths[name]
        if self.layout.data:
            file_path = os.path.join(self._data_directory.root, path)
        namespace.update(__file__=file_path, __builtins__=module_builtins)
        sys.modules.setdefault(module.__name__, module)
        outer_location, is_first_load = self._location, name not in self._statements
        if is_first_load:
            self._set_location(SourceLocation(name, 0))
            fatal = {at.line: cause for at, cause in self._fatal_statements if at.module == name}
            statements = compile_statements(self._code_paths[name], source, fatal)
            self._statements[name] = [s for s in statements if s.line not in links.ignored_lines]
            self._definitions[name] = {
                bound: statement
                for statement in self._statements[name]
                for bound in ([None] if statement.names is None else statement.names)
            }
        for borrowed_name in links.borrowed_names:
            self.load_module(self.layout.attempts[borrowed_name][0])
        self._bind_borrowed_names()
        for statement in self._statements[name]:
            error = self._run_statement(statement, name)
            # A later load may follow a hidden case, so its errors must never reach the student.
            if is_first_load and (error := error or statement.error):
                statement.error, statement.cells = error, self.layout.cells.get(name, ())
                self.skipped.append((SourceLocation(name, statement.error_line), error))
        self._bind_borrowed_names()
        self._set_location(outer_location)
        return module

    def _bind_borrowed_names(self) -> None:
        """Cover every loaded module, since two modules may each use the other's exercise."""
        for module in self.layout.links.keys() & self._modules.keys():
            for name in self.layout.links[module].borrowed_names:
                provider = self._modules.get(self.layout.attempts[name][0])
                if provider and name in vars(provider):
                    vars(self._modules[module]).setdefault(name, vars(provider)[name])

    def find_function(self, module: str, name: str) -> Callable[..., Any]:
        if module not in self.files:
            raise FunctionNotFoundError(build_message("worker.no_function", name=name))
        namespace = vars(self.load_module(module))
        # A broken last definition counts, not the stub or draft above it.
        statement = self._find_definition(module, name)
        if statement and statement.error and (statement.code is None or name not in namespace):
            message = build_message("worker.not_defined", name=name, cause=statement.error)
            raise FunctionNotFoundError(message, statement)
        if callable(namespace.get(name)):
            return namespace[name]
        if name in namespace:
            type_name = type(namespace[name]).__name__
            message = build_message("worker.not_callable", name=name, type=type_name)
            raise FunctionNotFoundError(message, statement)
        functions = {other.lower(): other for other, value in namespace.items() if callable(value)}
        if matches := get_close_matches(name.lower(), functions, 1):
            similar = functions[matches[0]]
            message = build_message("worker.misspelt_function", name=name, similar=similar)
            raise FunctionNotFoundError(message, self._find_definition(module, similar))
        raise FunctionNotFoundError(build_message("worker.no_function", name=name))

    def find_global(self, module: str, name: str) -> Any:
        """Return a variable, a class or a function of the chapter `module`."""
        # A provided class must be the one that the selected module's own code uses.
        is_provided = name not in self.layout.attempts and self._selected_module in self._modules
        if is_provided and name in vars(self._modules[self._selected_module]):
            return vars(self._modules[self._selected_module])[name]
        module = self.resolve_module(module, name)
        namespace = vars(self.load_module(module)) if module in self.files else {}
        statement = self._find_definition(module, name)
        if name in namespace and not (statement and statement.error):
            return namespace[name]
        if statement and statement.error:
            message = build_message("worker.not_defined", name=name, cause=statement.error)
            raise FunctionNotFoundError(message, statement)
        raise FunctionNotFoundError(build_message("worker.no_name", name=name))

    def find_failed_definition(self, name: str) -> Statement | None:
        """Return the skipped statement that should have bound `name`, if there is one."""
        statements = (self._find_definition(module, name) for module in self._statements)
        return next((statement for statement in statements if statement and statement.error), None)

    def _find_definition(self, module: str, name: str) -> Statement | None:
        definitions = self._definitions.get(module, {})
        return definitions.get(name) or definitions.get(None)

    def _set_location(self, location: SourceLocation | None) -> None:
        self._location = location
        self._on_statement(location)

    def _run_statement(self, statement: Statement, module: str) -> Message | None:
        if statement.code is None:
            return None
        if not statement.is_plain_function:
            self._set_location(SourceLocation(module, statement.line))
        try:
            exec(statement.code, vars(self._modules[module]))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return describe_exception(error)
        return None

    def _import_module(
        self,
        aliases: dict[str, str],
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> Any:
        """`__import__` for student code: the allowed libraries, then the submitted files."""
        package, module = name.partition(".")[0], name.rpartition(".")[2]
        if package in _PROCESS_MODULES:
            raise ModuleNotFoundError(build_message("worker.process_import", module=package))
        if not level and (package in sys.stdlib_module_names or package in self.allowed_imports):
            imported = builtins.__import__(name, globals, locals, fromlist)
            state.track_import(name, fromlist or ())
            return imported
        if name == "grader":  # so that a reference is a valid submission
            return builtins.__import__(name)
        if module in self.files:
            imported = self.load_module(aliases.get(module, module))
            if not fromlist:
                for component in reversed(name.split(".")[1:]):
                    imported = _build_package({component: imported})
            return imported
        if members := [member for member in fromlist or () if member in self.files]:
            return _build_package({m: self.load_module(aliases.get(m, m)) for m in members})
        if package == "IPython":
            imported = ipython.build_package(globals or {})
            return imported.display if fromlist and module == "display" else imported
        libraries = ", ".join(self.allowed_imports)
        code = "worker.forbidden_import" if libraries else "worker.forbidden_library"
        message = build_message(code, module=package or name, libraries=libraries)
        if package not in _KNOWN_LIBRARIES:
            path = f"{(name or fromlist[0]).replace('.', '/')}.py"
            message = build_message("worker.missing_module", path=path)
        raise ModuleNotFoundError(message, name=package)


def _build_package(members: dict[str, ModuleType]) -> ModuleType:
    package = ModuleType("exercises")
    vars(package).update(members)
    return package
