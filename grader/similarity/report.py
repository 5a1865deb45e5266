"""Find clusters of similar submissions and write their pair pages. No score depends on them."""

import hashlib
import math
import re
from array import array
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import msgspec

from grader.course.config import Course
from grader.files import write_atomic
from grader.i18n import get_language, tr
from grader.pool import map_parallel
from grader.similarity.fingerprints import collect_fingerprints, find_definitions
from grader.similarity.pairs import ParsedSubmission, render_pair_page
from grader.similarity.search import Match, SimilaritySearch, Solution
from grader.submission.find import SourceFile, Submission

_MAJORITY_NOTE_THRESHOLD = 0.5  # fraction of a chapter's code that most of the class shares
_MIN_JOBS_PER_PROCESS = 10  # a job is one chapter, or one page


@dataclass(frozen=True)
class Author:
    """A student, the reference, or a student of an earlier class."""

    label: str
    checksum: str
    read_submission: Callable[[], Submission] = field(compare=False)
    row_index: int | None = None  # in the gradebook; None for a source outside the class


@dataclass(frozen=True)
class Pair:
    chapter: str
    first: Author
    second: Author
    match: Match
    page_name: str


@dataclass
class SimilarityCluster:
    chapter: str
    row_indices: list[int]
    source_labels: list[str]
    pairs: list[Pair]


class _Cache(msgspec.Struct):
    key: str
    fingerprints: dict[str, dict[str, bytes]] = {}  # by checksum, then by exercise
    earlier: dict[str, dict[str, Submission]] = {}  # by digest of file metadata, then by label


class SimilarityReport:
    """Compare the exercises in `names`. A change in `versions` invalidates the cache."""

    def __init__(
        self,
        course: Course,
        names: list[str],
        versions: dict[str, str],
        directory: Path,
        process_count: int,
    ) -> None:
        self.clusters: list[SimilarityCluster] = []
        self.notes: list[str] = []
        self._course, self._directory, self._process_count = course, directory, process_count
        self._exercises = [e for e in course.exercises if e.name in names]
        self._course_names = {e.name for e in course.exercises}
        self._course_names.update(*(chapter.provided_names for chapter in course.chapters))
        self._chapters = list(dict.fromkeys(e.chapter for e in self._exercises))
        self._cache = _Cache(_compute_digest(versions, names))
        self._previous_cache = _Cache(self._cache.key)
        with suppress(FileNotFoundError, msgspec.DecodeError):
            stored = msgspec.msgpack.decode((directory / ".cache").read_bytes(), type=_Cache)
            if stored.key == self._cache.key:
                self._previous_cache = stored
        self._sources: dict[str, Author] = {}
        files = {
            c: SourceFile(f"reference/{c}.py", course.read_reference(c)) for c in self._chapters
        }
        self._add_source(tr("the reference"), Submission(files))

    def add_earlier_class(self, path: Path, reader: Callable[[], dict[str, Submission]]) -> None:
        """Compare with the submissions in `path` too. `reader` runs only on a cache miss."""
        stats = ((file, file.lstat()) for file in sorted([path, *path.rglob("*")]))
        key = _compute_digest([(str(file), stat.st_size, stat.st_mtime_ns) for file, stat in stats])
        submissions = self._cache.earlier[key] = self._previous_cache.earlier.get(key) or reader()
        for label, submission in submissions.items():
            self._add_source(str(path / label), submission)
        self.notes.append(
            tr("Earlier submissions read from {path}: {count}.", path=path, count=len(submissions))
        )

    def _add_source(self, label: str, submission: Submission) -> None:
        self._sources[label] = Author(label, submission.checksum, lambda: submission)

    def compare_students(self, students: list[Author]) -> None:
        """Fill `clusters` and `notes`, and write a page for each pair."""
        authors = [*students, *self._sources.values()]
        self._update_fingerprints(authors)
        for chapter in self._chapters:
            solutions = [self._get_solution(author, chapter) for author in authors]
            search = SimilaritySearch(solutions[: len(students)], solutions[len(students) :])
            for matches in search.find_clusters():
                self.clusters.append(self._build_cluster(chapter, matches, authors))
            if (fraction := search.majority_fraction) > _MAJORITY_NOTE_THRESHOLD:
                self.notes.append(
                    f"Most of the class shares {fraction:.0%} of the code in {chapter}, so it is "
                    "discounted. Unless you distributed that code, review a few solutions."
                )
        self.clusters.sort(key=lambda c: (-len(c.row_indices), -c.pairs[0].match.fraction))
        self._write_pages()

    def _parse_chapter(self, author: Author, chapter: str) -> ParsedSubmission:
        code = author.read_submission().select_chapters([chapter])
        exercises = [exercise for exercise in self._exercises if exercise.chapter == chapter]
        return code, find_definitions(code, exercises, self._course_names)

    def _update_fingerprints(self, authors: list[Author]) -> None:
        # A salt per exercise keeps equal code in different exercises from matching.
        salts = {e.name: int(_compute_digest(e.name)[:8], 16) for e in self._exercises}

        def compute_fingerprints(author: Author) -> dict[str, bytes]:
            code = author.read_submission()
            definitions = find_definitions(code, self._exercises, self._course_names)
            return {
                name: array("I", {h ^ salts[name] for h in collect_fingerprints(parts)}).tobytes()
                for name, parts in definitions.items()
            }

        cached, distinct = self._previous_cache.fingerprints, {a.checksum: a for a in authors}
        pending = [author for checksum, author in distinct.items() if checksum not in cached]
        min_author_count = math.ceil(_MIN_JOBS_PER_PROCESS / max(1, len(self._chapters)))
        results = map_parallel(
            compute_fingerprints,
            pending,
            self._process_count,
            min_jobs_per_process=min_author_count,
        )
        cached |= {author.checksum: fingerprints for author, fingerprints in results}
        self._cache.fingerprints = {checksum: cached[checksum] for checksum in distinct}
        write_atomic(self._directory / ".cache", msgspec.msgpack.encode(self._cache))

    def _get_solution(self, author: Author, chapter: str) -> Solution:
        fingerprints = self._cache.fingerprints[author.checksum]
        names = (e.name for e in self._course.get_chapter(chapter).exercises)
        return {name: array("I", fingerprints[name]) for name in names if fingerprints.get(name)}

    def _build_cluster(
        self, chapter: str, matches: list[Match], authors: list[Author]
    ) -> SimilarityCluster:
        pairs = []
        for match in sorted(matches, key=lambda match: -match.fraction):
            first, second = authors[match.first], authors[match.second]
            sides = [(author.label, author.checksum) for author in (first, second)]
            digest = _compute_digest(self._cache.key, sides, match.exercises, get_language())
            pairs.append(Pair(chapter, first, second, match, f"{digest}.html"))
        members = [authors[i] for i in sorted({i for m in matches for i in (m.first, m.second)})]
        row_indices = [member.row_index for member in members if member.row_index is not None]
        source_labels = [member.label for member in members if member.row_index is None]
        return SimilarityCluster(chapter, row_indices, source_labels, pairs)

    def _write_pages(self) -> None:
        parse_chapter = lru_cache(maxsize=64)(self._parse_chapter)

        def write_page(pair: Pair) -> None:
            labels = pair.first.label, pair.second.label
            sides = [parse_chapter(author, pair.chapter) for author in (pair.first, pair.second)]
            page = render_pair_page(labels, sides, pair.match.exercises)
            write_atomic(self._directory / pair.page_name, page)

        # A page's name is a digest of its inputs, so an existing page is up to date.
        pairs = {pair.page_name: pair for cluster in self.clusters for pair in cluster.pairs}
        existing = {path.name for path in self._directory.iterdir()}
        pending = [pair for name, pair in pairs.items() if name not in existing]
        list(
            map_parallel(
                write_page, pending, self._process_count, min_jobs_per_process=_MIN_JOBS_PER_PROCESS
            )
        )
        for name in existing - pairs.keys():
            if re.fullmatch(r"[0-9a-f]{24}\.html", name):
                (self._directory / name).unlink()


def _compute_digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]
