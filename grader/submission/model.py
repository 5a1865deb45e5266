"""A submission as plain data: its modules, the attempts at each exercise, and its data files."""

import hashlib
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from grader.course.manifest import Exercise
from grader.errors import InputError
from grader.i18n import tr
from grader.messages import Message, Text
from grader.protocol.messages import Layout, ModuleLinks

CELL_FILE_SEPARATOR = "#"  # "a.ipynb#b.py" is the b.py that a cell of a.ipynb writes
_CELL_FILE = re.compile(rf"(?<=\.ipynb){CELL_FILE_SEPARATOR}", re.I)
_IMPORT = re.compile(
    r"[\n:;][ \t]*+(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^()]*\)|(?:\\\n|.)+)"
)
# Text that any code which reads a file contains.
_FILE_ACCESS = (
    *("open(", "open (", "load(", "loadtxt", "loadmat", "genfromtxt", "fromfile", "fromregex"),
    *(".read", "read_", "imread", "memmap", "__file__", "pathlib", "os.path", "listdir", "scandir"),
    *("glob(", "os.walk", "zipfile", "sqlite3", "fileinput", "linecache", "shutil"),
)


@dataclass(frozen=True)
class SourceFile:
    path: str  # relative to the submission
    text: str  # Python source; a notebook's IPython syntax is translated line by line
    cells: tuple[tuple[int, int], ...] = ()  # of a notebook: (first line in `text`, cell number)
    original_text: str | None = None  # a notebook's code before translation

    @property
    def stem(self) -> str:
        return posixpath.splitext(posixpath.basename(_CELL_FILE.split(self.path)[-1]))[0]

    @property
    def stored_path(self) -> str:
        """The path of the submitted file that contains this code."""
        return _CELL_FILE.split(self.path)[0]


@dataclass(frozen=True)
class Submission:
    # By module name: chapters, imported helper modules, and "attempt-N" for any other file.
    files: dict[str, SourceFile]
    # By exercise name, by chapter ID, or under "" for the whole submission.
    notes: dict[str, list[Text]] = field(default_factory=dict)
    refused: dict[str, Text] = field(default_factory=dict)  # by chapter: why it is unreadable
    # By chapter, then by exercise: the modules that attempt it, in tie-break order. An exercise
    # that only its chapter's module attempts is omitted.
    attempts: dict[str, dict[str, tuple[str, ...]]] = field(default_factory=dict)
    links: dict[str, ModuleLinks] = field(default_factory=dict)  # by module name
    data: dict[str, bytes] = field(default_factory=dict)  # by path
    chosen: dict[str, str] = field(default_factory=dict)  # by exercise: the module to grade

    @cached_property
    def checksum(self) -> str:
        """Hash the code and the data, so that archiving, renaming or re-encoding has no effect."""
        entries = sorted(
            (module.partition("-")[0], file.original_text or file.text)
            for module, file in self.files.items()
        )
        if self.data:
            paths = [f"/{file.path}" for file in self.files.values()]
            base = posixpath.commonpath(map(posixpath.dirname, paths or ["/"]))
            entries += sorted(
                (posixpath.relpath(f"/{path}", base), hashlib.sha256(content).hexdigest())
                for path, content in self.data.items()
            )
        return hashlib.sha256(ascii(entries).encode()).hexdigest()[:16]

    @cached_property
    def layout(self) -> Layout:
        attempts = {name: m for chapter in self.attempts.values() for name, m in chapter.items()}
        cells = {module: file.cells for module, file in self.files.items()}
        return Layout(attempts, self.links, self.data, cells)

    @property
    def is_plain(self) -> bool:
        """Whether each exercise has one file and no data, so that paths cannot affect a score."""
        return not (self.attempts or self.links or self.data)

    def anonymize_paths(self) -> "Submission":
        """Name each file of a plain submission after its module, as if it had no directories."""
        if not self.is_plain:  # its paths are part of its result
            return self
        files = {
            module: replace(file, path=module + PurePosixPath(file.path).suffix.lower())
            for module, file in sorted(self.files.items())
        }
        return replace(self, files=files)

    def list_notes(self, chapter: str, names: Iterable[str], is_first: bool) -> list[Text]:
        """Return the notes on the exercises `names`. The first chapter also has general ones."""
        subjects = ["", chapter, *names] if is_first else [chapter, *names]
        return [note for subject in subjects for note in self.notes.get(subject, ())]

    def list_attempts(self, exercise: Exercise) -> tuple[str, ...]:
        return self.layout.attempts.get(exercise.name, (exercise.chapter,))

    def get_module(self, exercise: Exercise) -> str:
        """Return the module that `exercise` is graded from. It may be absent from `files`."""
        return self.chosen.get(exercise.name) or self.list_attempts(exercise)[0]

    def build_import(self, exercise: Exercise, names: str) -> str:
        """Return a line of Python that gets `names` from the graded file of `exercise`."""
        module = self.get_module(exercise)
        file = self.files.get(module)
        if file and file.stored_path.lower().endswith(".ipynb"):
            return "# " + tr("In a new cell at the end of {path!r}:", path=file.stored_path)
        if file and module != exercise.chapter:
            return f"import runpy; globals().update(runpy.run_path({file.path!r}))"
        return f"from exercises.{exercise.chapter} import {names}"

    def select_chapters(self, chapters: Iterable[str]) -> "Submission":
        """Keep the attempts at `chapters`, and the modules that they depend on."""
        queue = list(chapters)
        for chapter in list(queue):
            queue += [m for modules in self.attempts.get(chapter, {}).values() for m in modules]
        files: dict[str, SourceFile] = {}
        for module in queue:
            if module in self.files and module not in files:
                files[module], links = self.files[module], self.links.get(module, ModuleLinks())
                names = sorted(set(find_imported_names(files[module].text)))
                queue += [links.imports.get(name, name) for name in names]
                queue += [self.layout.attempts[name][0] for name in links.borrowed_names]
        return replace(self, files=files, data=self.data if may_read_files(files) else {})

    def assign_files(
        self, paths: str | Mapping[str, str], exercises: Sequence[Exercise]
    ) -> "Submission":
        """Grade from the named files: one for each exercise that it attempts, or by exercise."""
        names = {exercise.name for exercise in exercises}
        if not isinstance(paths, str) and (unknown := sorted(paths.keys() - names)):
            raise InputError(build_note("unknown_exercise", name=unknown[0]))
        attempts = {chapter: dict(modules) for chapter, modules in self.attempts.items()}
        notes = dict(self.notes)
        for exercise in exercises:
            path = paths if isinstance(paths, str) else paths.get(exercise.name)
            if path is None:
                continue
            module, modules = self._find_module(path), self.list_attempts(exercise)
            if module not in modules and not isinstance(paths, str):
                raise InputError(build_note("not_attempted", path=path, name=exercise.name))
            if module in modules and len(modules) > 1:
                attempts[exercise.chapter][exercise.name] = (module,)
                note = build_note("assigned", name=exercise.name, path=self.files[module].path)
                notes[exercise.name] = [note]
        return replace(self, attempts=attempts, notes=notes)

    def _find_module(self, name: str) -> str:
        """Return the first module whose path is `name`, or else ends with it."""
        modules = {file.path: module for module, file in reversed(self.files.items())}
        suffix = "/" + name.replace("\\", "/")
        matches = [name] if name in modules else [p for p in modules if f"/{p}".endswith(suffix)]
        if len(matches) != 1:
            options = ", ".join(sorted(matches or modules))
            code = "ambiguous_file" if matches else "unknown_file"
            raise InputError(build_note(code, path=name, options=options))
        return modules[matches[0]]


def build_note(code: str, **fields: object) -> Message:
    parameters = {k: v if isinstance(v, Message) else str(v) for k, v in fields.items()}
    return Message(f"submission.{code}", dict(parameters))


def concerns_staff(note: Text) -> bool:
    """Whether `note` reports a choice among attempts, or a file that was not read."""
    if not isinstance(note, Message):
        return False
    return note.code.startswith("submission.") and note.code != "submission.renamed"


@lru_cache(maxsize=32)  # several steps need the names of one file
def find_imported_names(text: str) -> tuple[str, ...]:
    """Return every identifier in an import statement, even if `text` has syntax errors."""
    return tuple(re.findall(r"\w+", " ".join(map(" ".join, _IMPORT.findall(f"\n{text}")))))


def normalize_module_name(stem: str) -> str:
    """Return the identifier that imports a file named `stem`, ignoring case as Windows does."""
    return re.sub(r"\W|^(?=\d)", "_", stem.lower())


def may_read_files(files: Mapping[str, SourceFile]) -> bool:
    """Whether the code mentions file access. If not, its neighbours are not data files."""
    return any(word in file.text for file in files.values() for word in _FILE_ACCESS)
