"""Find the attempts at each exercise among a submission's scripts and notebooks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from grader.course.config import Course
from grader.course.manifest import Chapter, Exercise
from grader.course.stubs import is_edited
from grader.messages import Message, Text
from grader.source import locate_cell_line
from grader.submission.bindings import Binding, ParsedFile
from grader.submission.listing import join_paths
from grader.submission.model import SourceFile, build_note, normalize_module_name

_FINAL = re.compile(r"(?<![a-z])final(?![a-z])|最[终終]|[终終定]稿", re.I)
_DRAFT = re.compile(r"(?<![a-z])(draft|old|backup|bak)(?![a-z])|[草初]稿|[旧舊]|[备備]份", re.I)
_VERSION = re.compile(r"(?:\(|(?<![a-z])v|-)(\d{1,2})\)?$", re.I)


def is_named_after(stem: str, chapter_id: str) -> bool:
    """Allow prefixes and suffixes, as in "2023001_CH02_Bayes (1)"."""
    if chapter_id.lower() not in stem.lower():
        return False
    return bool(re.search(rf"(?<![a-z])(?<!test_){re.escape(chapter_id)}(?![a-z])", stem, re.I))


def _rank_file(file: SourceFile, chapter_id: str) -> tuple[object, ...]:
    """The tie-break order, which docs/submissions.md states."""
    path, version = PurePosixPath(file.path), _VERSION.search(file.stem)
    return (
        bool(_DRAFT.search(file.path)) - bool(_FINAL.search(file.path)),
        path.parent.name.lower() != "exercises",
        len(path.parts),
        -int(version[1]) if version else 0,
        file.stem.lower() != chapter_id.lower(),
        not is_named_after(file.stem, chapter_id),
        bool(file.cells),
        file.path,
    )


class AttemptFinder:
    def __init__(self, files: Sequence[SourceFile], course: Course) -> None:
        self.course, self.files = course, [ParsedFile(file) for file in files]
        self.chapter_files: dict[str, ParsedFile] = {}  # by chapter ID
        # None stands for a chapter file that was not submitted.
        self.attempts: dict[Exercise, Sequence[ParsedFile | None]] = {}
        self.ignored_lines: dict[ParsedFile, list[int]] = defaultdict(list)
        self.borrowed: dict[ParsedFile, list[Exercise]] = defaultdict(list)
        self.notes: dict[str, list[Text]] = defaultdict(list)
        stems = {file: file.file.stem for file in self.files}
        self._named = {
            chapter.id: [file for file, stem in stems.items() if is_named_after(stem, chapter.id)]
            for chapter in course.chapters
        }
        self._all_named = {file for files in self._named.values() for file in files}
        self._binders: dict[str, list[ParsedFile]] = defaultdict(list)
        for file in self.files:
            for name in file.possible_names:
                self._binders[name].append(file)
        for chapter in course.chapters:
            self._resolve_chapter(chapter)

    def _resolve_chapter(self, chapter: Chapter) -> None:
        named = self._named[chapter.id]
        binders = {file for e in chapter.exercises for file in self._binders.get(e.name, ())}
        if not named and not binders:
            return
        ranked = sorted({*named, *binders}, key=lambda file: _rank_file(file.file, chapter.id))
        if len(named) > 1:
            named = sorted(
                named, key=lambda f: (not is_edited(f.statements, chapter), ranked.index(f))
            )
        if named:
            self.chapter_files[chapter.id] = named[0]
        own: dict[Exercise, list[ParsedFile]] = {}
        incidental: dict[Exercise, list[ParsedFile]] = {}
        for exercise in chapter.exercises:
            # The usual case needs no parsing: one binding, in the chapter's only file.
            if len(ranked) <= 1 and self._binders.get(exercise.name, []) in ([], named):
                continue
            files = self._find_attempts(exercise, ranked, named)
            incidental[exercise] = [f for f in files if self._serves_other_chapter(f, named)]
            own[exercise] = [file for file in files if file not in incidental[exercise]]
        used = [file for file in ranked if any(file in files for files in own.values())]
        if not self._all_named and (defining := used or self._find_stub_files(chapter, ranked)):
            self.chapter_files[chapter.id] = defining[0]
            if len(used) <= 1:
                note = build_note("renamed", path=defining[0].file.path, module=chapter.id)
                self.notes[chapter.id].append(note)
        default = self.chapter_files.get(chapter.id)
        for exercise, files in own.items():
            preferred: Sequence[ParsedFile | None] = files or [default]
            self.attempts[exercise] = [*preferred, *incidental[exercise]]
            for file in used if files else []:
                if file not in files and self._needs_name(file, exercise):
                    self.borrowed[file].append(exercise)
        self._note_files(chapter, own, [file for file in named[1:] if file not in used])

    def _find_attempts(
        self, exercise: Exercise, ranked: list[ParsedFile], named: list[ParsedFile]
    ) -> list[ParsedFile]:
        kinds = ("definition", "value") if exercise.kind == "variable" else ("definition",)
        bindings = {file: file.bindings.get(exercise.name, []) for file in ranked}
        defining = [file for file in ranked if any(b.kind in kinds for b in bindings[file])]
        attempts, imported = [], []
        for file in ranked:
            if file in named:
                stems = {normalize_module_name(f.file.stem) for f in defining if f is not file}
                stars = [b for b in file.bindings.get("*", ()) if b.module in stems]
                bindings[file] = sorted(bindings[file] + stars)
                edited = [b for b in bindings[file] if b.kind != "stub"]
                if not edited and file is named[0] and self._may_import_solution(file, exercise):
                    attempts.append(file)
                # A variable or a library function above a stub is not a solution to it.
                if bindings[file] and bindings[file][-1].kind == "stub":
                    edited = [b for b in edited if b.kind in kinds or b.module in stems]
            else:
                edited = [b for b in bindings[file] if b.kind in kinds]
            if edited:
                attempts.append(file)
                imported.append(edited[-1].module)
                self._resolve_repeats(file, exercise, bindings[file], edited)
        # A definition that a chapter's file imports is the same attempt, as is an identical copy.
        distinct: dict[str, ParsedFile] = {}
        for file in attempts:
            if file in named or normalize_module_name(file.file.stem) not in imported:
                distinct.setdefault(file.file.text, file)
        return list(distinct.values())

    def _serves_other_chapter(self, file: ParsedFile, named: list[ParsedFile]) -> bool:
        """Another chapter's file or helper module may reuse an exercise's name by chance."""
        if file in self._all_named:
            return file not in named
        importers = self._all_named.intersection(self._binders.get(file.file.stem, ()))
        return bool(importers) and importers.isdisjoint(named)

    def _may_import_solution(self, file: ParsedFile, exercise: Exercise) -> bool:
        """Whether a star import may bind the name, through a chain of submitted modules."""
        stems = {normalize_module_name(other.file.stem) for other in self.files}
        has_star = any(binding.module in stems for binding in file.bindings.get("*", ()))
        return has_star and exercise.name not in file.bindings

    def _resolve_repeats(
        self, file: ParsedFile, exercise: Exercise, bindings: list[Binding], edited: list[Binding]
    ) -> None:
        stubs = [b.line for b in bindings if b.kind == "stub" and b.line > edited[0].line]
        definitions = [binding for binding in edited if binding.kind == "definition"]
        self.ignored_lines[file] += stubs
        if stubs:
            location = _describe_line(file.file, stubs[-1])
            note = build_note("stub_below", name=exercise.name, location=location)
            self.notes[exercise.name].append(note)
        if len(definitions) > 1:
            location = _describe_line(file.file, definitions[-1].line)
            note = build_note("redefined", name=exercise.name, location=location)
            self.notes[exercise.name].append(note)

    def _needs_name(self, file: ParsedFile, exercise: Exercise) -> bool:
        """Whether `file` uses an exercise that it leaves untouched or undefined."""
        bindings = file.bindings.get(exercise.name, [])
        if exercise.name not in file.used_names or any(b.kind != "stub" for b in bindings):
            return False
        if not bindings and "*" in file.bindings:
            return False
        self.ignored_lines[file] += [binding.line for binding in bindings]
        return True

    def _find_stub_files(self, chapter: Chapter, ranked: list[ParsedFile]) -> list[ParsedFile]:
        return [
            file
            for file in ranked
            if any(
                b.kind == "stub" for e in chapter.exercises for b in file.bindings.get(e.name, ())
            )
        ]

    def _note_files(
        self, chapter: Chapter, own: dict[Exercise, list[ParsedFile]], unused: list[ParsedFile]
    ) -> None:
        """Report what is decided without running anything. grading/choice.py reports the rest."""
        for exercise, files in own.items():
            if len(files) == 1 and files[0] is not self.chapter_files.get(chapter.id):
                note = build_note("only_attempt", name=exercise.name, path=files[0].file.path)
                self.notes[exercise.name].append(note)
        if unused:
            paths = join_paths([file.file.path for file in unused])
            self.notes[chapter.id].append(build_note("no_other_attempt", paths=paths))


def _describe_line(file: SourceFile, number: int) -> Message:
    cell, line = locate_cell_line(file.cells, number)
    return build_note("cell_line" if cell else "line", path=file.path, cell=cell, line=line)
