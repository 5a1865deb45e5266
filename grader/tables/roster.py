"""The students of a class. Uploads are matched to them by ID, never by name alone."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from grader.errors import InputError
from grader.tables.columns import find_id_columns, find_internal_id_column, find_name_columns
from grader.tables.groups import normalize_group_name, read_groups
from grader.tables.io import EMAIL_HEADERS, ID_HEADERS, Table, clean_id, normalize_id
from grader.tables.notice import Notice

_ID_WITH_DIGIT = re.compile(r"[!-~]*\d[!-~]*")
_TOKEN = re.compile(r"[a-z]+|\d+|[^\W\d_]")


@dataclass(frozen=True, order=True)
class Student:
    id: str
    name: str = ""
    email: str = ""


@dataclass(frozen=True)
class Account:
    """The LMS account that submitted an upload."""

    name: str
    ids: tuple[str, ...] = ()  # student IDs, logins or e-mail addresses
    internal_id: str = ""  # the platform's own ID, which is not a student ID


class MatchError(Exception):
    def __init__(self, kind: str, cause: str, candidates: Collection[Student] = ()) -> None:
        self.kind, self.cause, self.candidates = kind, cause, candidates


class Roster:
    def __init__(self, table: Table) -> None:
        self.notices: list[Notice] = []
        self._table = table
        self._by_row = self._read_students(table)
        self.students = list(self._by_row.values())
        self._by_id: dict[str, set[Student]] = defaultdict(set)
        self._by_name: dict[str, set[Student]] = defaultdict(set)
        self._by_internal_id: dict[tuple[str, str], tuple[Student | None, str]] = {}
        self._groups: dict[str, dict[str, set[Student]]] = defaultdict(dict)  # by directory, name
        self._index_ids(table, self._by_row)
        for student in self.students:
            for key in _build_name_keys(student.name):
                self._by_name[key].add(student)
        if ignored := ", ".join(table.ignored_sheets):
            text = f"Only its sheet {table.sheet_name} is read, not {ignored}."
            self.notices.append(Notice("roster", table.path.name, text))

    def _read_students(self, table: Table) -> dict[int, Student]:
        records = list(table.iter_records())
        columns = [column for column in map(table.find_column, ID_HEADERS) if column is not None]
        internal = find_internal_id_column(table)
        if internal and internal[0] == "Moodle":  # its header may be "ID"; use it as a last resort
            columns = [column for column in columns if column != internal[1]] + [internal[1]]
        id_column = next((c for c in columns if any(cells[c] for _, cells in records)), None)
        if id_column is None:
            raise InputError(f"{table.path} lists no student ID.")
        email_column, fallback_columns = table.find_column(*EMAIL_HEADERS), find_id_columns(table)
        name_columns = [column for column in find_name_columns(table) if column != id_column]
        numeric_count = sum(bool(re.search(r"\d", cells[id_column])) for _, cells in records)
        ids_have_digits = 2 * numeric_count > len(records)
        student_records = []
        for number, cells in records:
            name = _join_name(cells, name_columns)
            if internal and (name == "Student, Test" or not cells[internal[1]] + cells[id_column]):
                continue  # a row that Canvas adds
            if not cells[id_column]:
                cells[id_column] = next((cells[c] for c in fallback_columns if cells[c]), "")
            # A footer row, such as a total, has neither a name nor a well-formed ID.
            is_id = not ids_have_digits or _ID_WITH_DIGIT.fullmatch(clean_id(cells[id_column]))
            if cells[id_column] and (is_id or re.search(r"[^\W\d_人]", name)):
                student_records.append((number, cells))
            else:
                text = f"Row {number} has no student ID: {' '.join(filter(None, cells))}"
                self.notices.append(Notice("roster", table.path.name, text))
        students = {}
        for number, cells in table.index_by_id(id_column, student_records).values():
            email = "" if email_column is None else cells[email_column]
            students[number] = Student(cells[id_column], _join_name(cells, name_columns), email)
        return students

    def match_rows(self, table: Table) -> dict[int, Student]:
        """Map the row numbers of `table` to students, and index its IDs for later matching."""
        if table.data == self._table.data:
            return self._by_row
        id_columns, name_columns = find_id_columns(table), find_name_columns(table)
        rows: dict[Student, int] = {}
        for row, cells in table.iter_records():
            matches = self._find_by_ids([cells[column] for column in id_columns])
            student = matches.pop() if len(matches) == 1 else None
            if not student or self._find_name_conflicts(student, _join_name(cells, name_columns)):
                continue
            if (first := rows.setdefault(student, row)) != row:
                raise InputError(f"{table.path}, row {row}: {student.id} is also in row {first}.")
        students = {row: student for student, row in rows.items()}
        self._index_ids(table, students)
        return students

    def _index_ids(self, table: Table, students: dict[int, Student]) -> None:
        name_columns, id_columns = find_name_columns(table), find_id_columns(table)
        if internal := find_internal_id_column(table):
            platform, column = internal
            for row, cells in table.index_by_id(column).values():
                if internal_id := re.sub(r"^\D*", "", cells[column]):
                    name = _join_name(cells, name_columns)
                    self._by_internal_id[platform, internal_id] = students.get(row), name
            if platform == "Moodle":
                for name, rows in read_groups(table).items():
                    members = {students[row] for row in rows if row in students}
                    self._groups[normalize_group_name(name)][name] = members
        for row, cells in table.iter_records():
            if student := students.get(row):
                ids = [student.id, *(cells[column] for column in id_columns)]
                for key in filter(None, map(normalize_id, ids)):
                    self._by_id[key].add(student)

    def find_group_members(self, account: Account, platform: str) -> set[Student]:
        """Return the members of the Moodle group `account`, or no one if it is not a group."""
        groups = self._groups.get(normalize_group_name(account.name), {})
        _, owner_name = self._by_internal_id.get((platform, account.internal_id), (None, ""))
        if platform != "Moodle" or tokenize_name(owner_name) == tokenize_name(account.name):
            return set()
        members = set().union(*groups.values())
        if len(groups) > 1:
            raise MatchError("ambiguous", f"It could be from {' or '.join(groups)}.", members)
        if groups and not members:
            raise MatchError("unmatched", "No member of this group has an ID from the roster.")
        return members

    def match_account(self, account: Account, platform: str) -> Student:
        """Return the student who owns `account`, or raise MatchError."""
        internal_id = account.internal_id
        if (platform, internal_id) in self._by_internal_id:
            student, name = self._by_internal_id[platform, internal_id]
            # Moodle also assigns IDs to groups, and reassigns them for each assignment.
            if platform == "Moodle" and not _count_letters(name) <= _count_letters(account.name):
                raise MatchError("ambiguous", f"In the sheet, ID {internal_id} belongs to {name}.")
            if student:
                return student
            raise MatchError("unmatched", f"The sheet's row for {name} has no ID from the roster.")
        if not internal_id:
            cause = f"{' or '.join(account.ids) or 'Its submitter'} is not on the roster."
            return self._require_unique(self._find_by_ids(account.ids), account.name, cause)
        # An internal ID can equal another student's ID, so it also requires a unique name match.
        matches = self._by_name.get("".join(tokenize_name(account.name)), set())
        if len(matches) != 1 or not matches & self._by_id.get(normalize_id(internal_id), set()):
            matches = self.search_ids(account.name)
        cause = (
            f"{internal_id} is {platform}'s internal ID, not a student ID. "
            f"Give {platform}'s grade sheet for this assignment with --sheet."
        )
        return self._require_unique(matches, account.name, cause)

    def match_file_name(self, name: str, stop_words: Collection[str]) -> Student:
        """Return the student whose ID is in the file name `name`, or raise MatchError."""
        cause = "Its name contains no ID from the roster."
        return self._require_unique(self.search_ids(name, stop_words), name, cause)

    def search_ids(self, name: str, stop_words: Collection[str] = ()) -> set[Student]:
        """Return the students whose ID occurs in `name`, except inside a longer match."""
        text = _fold_case(name)
        boundary = r"(?<=[a-z]{2})(?=\d)|(?<=\d)(?=[a-z]{2})"
        starts = [match.start() for match in re.finditer(rf"(?<![a-z\d])(?=\w)|{boundary}", text)]
        ends = [match.start() for match in re.finditer(rf"(?<=\w)(?![a-z\d])|{boundary}", text)]
        matches = [
            (start, end, student)
            for start in starts
            for end in ends
            if start < end
            for student in self._by_id.get(re.sub(r"^0+(?=\d+$)", "", text[start:end]), ())
            if self._is_id(student, text[start:end], f"{text[:start]} {text[end:]}", stop_words)
        ]
        return {
            student
            for start, end, student in matches
            if not any(s <= start and end <= e and e - s > end - start for s, e, _ in matches)
        }

    def _is_id(self, student: Student, token: str, rest: str, stop_words: Collection[str]) -> bool:
        """Accept a short `token` only if `rest` is all stop words or has the student's name."""
        key = normalize_id(token)
        is_long = len(key) > 4 or (len(token) > 3 and token == student.id.casefold())
        if is_long and key == normalize_id(student.id) and re.search(r"\d{3}", token):
            return True
        only_stop_words = all(word in stop_words for word in tokenize_name(rest))
        return only_stop_words or student in self._search_names(rest)

    def _find_by_ids(self, ids: Iterable[str]) -> set[Student]:
        # The local part of a university e-mail address is often the student ID.
        ids = [*ids, *(m[1] for text in ids if (m := re.match(r"([a-zA-Z]*\d{5}\w*)@", text)))]
        return {student for text in ids for student in self._by_id.get(normalize_id(text), ())}

    def _require_unique(self, matches: set[Student], name: str, unmatched_cause: str) -> Student:
        if len(matches) > 1:
            raise MatchError("ambiguous", f"It has the IDs of {_join_students(matches)}.", matches)
        if not matches:
            if named := self._search_names(name):
                unmatched_cause += f" The name matches {_join_students(named)}; an ID is required."
            raise MatchError("unmatched", unmatched_cause, named)
        (student,) = matches
        if named := self._find_name_conflicts(student, name):
            cause = f"It has the ID of {_join_students(matches)} but the name of "
            raise MatchError("ambiguous", f"{cause}{_join_students(named)}.", matches | named)
        return student

    def _find_name_conflicts(self, student: Student, text: str) -> set[Student]:
        """Return those whom `text` names instead of `student`: a mistyped ID can be a valid one."""
        named = self._search_names(text)
        return set() if student in named else named

    def _search_names(self, text: str) -> set[Student]:
        tokens = tokenize_name(text)
        ngrams = {"".join(tokens[i : i + n]) for i in range(len(tokens)) for n in range(1, 7)}
        names = [ngram for ngram in ngrams if ngram in self._by_name]
        longest = [name for name in names if not any(name in n and name != n for n in names)]
        return {student for name in longest for student in self._by_name[name]}


def tokenize_name(text: str) -> list[str]:
    """Split `text` into runs of Latin letters, runs of digits and single other letters."""
    return _TOKEN.findall(_fold_case(text))


def _fold_case(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _build_name_keys(name: str) -> set[str]:
    """Concatenate each rotation of the parts of `name`: the family name may be first or last."""
    parts = ["".join(tokenize_name(part)) for part in re.split(r"[,\s]+", name)]
    return {"".join(parts[i:] + parts[:i]) for i in range(len(parts))} - {""}


def _count_letters(name: str) -> Counter[str]:
    return Counter(filter(str.isalpha, _fold_case(name)))


def _join_students(students: set[Student]) -> str:
    return " and ".join(f"{student.id} {student.name}".strip() for student in sorted(students)[:4])


def _join_name(cells: list[str], columns: list[int]) -> str:
    parts = [cells[column] for column in columns if cells[column]]
    return (", " if "".join(parts).isascii() else "").join(parts)
