"""Match uploads to students, and select the upload to grade for each student."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime

from grader.batch.attachments import UploadContent, combine_contents
from grader.batch.policy import Policy
from grader.batch.store import Attachment
from grader.batch.uploads import UploadReader
from grader.errors import InputError, suggest_names
from grader.lms.copies import COPY_SUFFIX, merge_loose_files, split_copy_number
from grader.lms.formats import Upload, get_stem, may_contain_code
from grader.submission.archives import ARCHIVE_NAME, ATTACHMENT_NAME
from grader.submission.find import Submission
from grader.tables.io import normalize_id
from grader.tables.notice import Notice
from grader.tables.roster import Account, MatchError, Student


@dataclass
class MatchedSubmission:
    student: Student
    upload: Upload | None = None
    submission: Submission | None = None
    cause: str = ""  # why `submission` is None
    is_own_upload: bool = True  # False if the policy assigned another account's upload
    has_unmatched_upload: bool = False
    attachments: list[Attachment] = field(default_factory=list)
    upload_labels: list[str] = field(default_factory=list)  # of all the student's uploads


class UploadMatcher:
    def __init__(self, reader: UploadReader, policy: Policy) -> None:
        self._reader, export = reader, reader.export
        self._has_questions = reader.collector is not None
        self._upload_labels: dict[Student, list[str]] = {}
        self._displaced_uploads: dict[Student, list[Upload]] = defaultdict(list)  # by the policy
        self._loose_documents: dict[Student, list[Upload]] = defaultdict(list)
        self.export, self.policy, self.roster = export, policy, export.roster
        self.notices: list[Notice] = []
        enrolled = self.roster.students if self.roster else []
        self._students = {normalize_id(student.id): student for student in enrolled}
        self._uploads: dict[Student, list[Upload]] = defaultdict(list)
        self._submitter_ids: dict[int, set[str]] = {}  # by id(upload)
        self._assigned_labels: dict[str, str] = {}  # from the policy, by normalized student ID
        self._missing_causes: dict[Student, str] = {}

    def match_submissions(self) -> list[MatchedSubmission]:
        """Return one entry per student, in roster order or, without a roster, sorted by ID."""
        assignees = self._resolve_assigned_uploads()
        for upload in self.export.uploads:
            self._assign_upload(upload, assignees.get(upload.label, []))
        for student, uploads in self._uploads.items():
            label = self._assigned_labels.get(normalize_id(student.id))
            merged = sorted(merge_loose_files(uploads), key=_rank_by_recency, reverse=True)
            self._upload_labels[student] = [upload.label for upload in merged]
            if self._has_questions:
                paths = {path for upload in merged for path in upload.parts.values()}
                dropped = [upload for upload in uploads if paths.isdisjoint(upload.parts.values())]
                self._loose_documents[student] = dropped
            self._uploads[student] = [u for u in merged if _has_label(u, label)] or merged
            if self._has_questions:
                self._displaced_uploads[student] = [
                    u for u in merged if u not in self._uploads[student]
                ]
        groups = [
            *self._uploads.values(),
            *self._loose_documents.values(),
            *self._displaced_uploads.values(),
        ]
        distinct = list({id(u): u for uploads in groups for u in uploads}.values())
        contents = dict(zip(map(id, distinct), self._reader.read_uploads(distinct), strict=True))
        students = self._students.values() if self.roster else sorted(self._students.values())
        return [self._select_upload(student, contents) for student in students]

    def _resolve_assigned_uploads(self) -> dict[str, list[str]]:
        """Map the label of each upload that the policy names to the IDs of its assignees."""
        labels = {upload.label for upload in self.export.uploads}
        assignees = defaultdict(list)
        for key, override in self.policy.students.items():
            if not (name := override.submission):
                continue
            # The export may since have been moved into a directory, next to late submissions.
            matches = labels & {name} or {label for label in labels if label.endswith(f"/{name}")}
            subject = f"The policy assigns {override.student} the submission {name}, which"
            if not matches:
                raise InputError(f"{subject} is not in the export.{suggest_names(name, labels)}")
            if len(matches) > 1:
                raise InputError(f"{subject} could be {' or '.join(sorted(matches))}.")
            self._assigned_labels[key] = label = matches.pop()
            assignees[label].append(override.student)
        return assignees

    def _assign_upload(self, upload: Upload, assignees: list[str]) -> None:
        owners: set[Student] = set()
        for account in upload.accounts or [None]:
            try:
                members = self._find_group_members(upload, account)
                owners |= members or {self._find_owner(upload, account)}
            except MatchError as error:
                if not assignees:
                    self.notices.append(Notice(error.kind, upload.label, error.cause))
                    cause = f"{upload.label} may be theirs. {error.cause}"
                    self._missing_causes |= dict.fromkeys(error.candidates, cause)
        submitter_ids = self._submitter_ids[id(upload)] = {normalize_id(o.id) for o in owners}
        if assignees and submitter_ids.isdisjoint(map(normalize_id, assignees)):
            if self.roster:
                text = f"The policy assigns {upload.label} to {' and '.join(assignees)} instead."
                self.notices += [Notice("policy", owner.id, text) for owner in owners]
            owners.clear()
        for assignee in assignees:
            key = normalize_id(assignee)
            if self.roster and key in self._students:
                owners.add(self._students[key])
            elif not self.roster and key not in submitter_ids:
                owners.add(Student(assignee))
        for owner in owners:
            self._uploads[self._students.setdefault(normalize_id(owner.id), owner)].append(upload)

    def _find_group_members(self, upload: Upload, account: Account | None) -> set[Student]:
        if account and self.roster:
            return self.roster.find_group_members(account, upload.platform)
        return set()

    def _find_owner(self, upload: Upload, account: Account | None) -> Student:
        if account and self.roster:
            return self.roster.match_account(account, upload.platform)
        if account and (account.ids or account.internal_id):
            email = next((text for text in account.ids if "@" in text), "")
            student_id = account.ids[0] if account.ids else account.internal_id
            return Student(student_id, account.name, email)
        path = next(iter(upload.parts.values()), None)
        if path and self.roster:
            name = COPY_SUFFIX.sub("", get_stem(path))
            return self.roster.match_file_name(name, self.export.stop_words)
        is_document = path and self._has_questions and ATTACHMENT_NAME.search(path.name)
        if not path or account or not (may_contain_code(path) or is_document):
            raise MatchError("unmatched", "It contains no code, or identifies no student.")
        return Student(get_stem(path))

    def _select_upload(
        self, student: Student, contents: dict[int, UploadContent]
    ) -> MatchedSubmission:
        """Select the latest readable upload. `contents` is keyed by id(upload)."""
        if not (uploads := self._uploads.get(student)):
            cause = self._missing_causes.get(student, "Nothing was handed in.")
            is_candidate = student in self._missing_causes
            return MatchedSubmission(student, cause=cause, has_unmatched_upload=is_candidate)
        errors = {id(u): c for u in uploads if isinstance(c := contents[id(u)].code, str)}
        selected = next((upload for upload in uploads if id(upload) not in errors), uploads[0])
        latest, others = contents[id(selected)], [u for u in uploads if u is not selected]
        loose = [contents[id(upload)] for upload in self._loose_documents[student]]
        # Assigning a student an upload of written work does not discard their code.
        sources = others if latest.has_code else others + self._displaced_uploads[student]
        content = combine_contents(latest, [contents[id(upload)] for upload in sources], loose)
        if any(contents[id(upload)].identity != latest.identity for upload in others):
            skipped = "; ".join(
                f"{upload.label} ({errors[id(upload)]})" if id(upload) in errors else upload.label
                for upload in others
            )
            text = f"{selected.label} is graded, as the latest readable upload. Skipped: {skipped}"
            if content.identity != combine_contents(latest, [], loose).identity:
                text += ", except for the code or written work that it lacks."
            self.notices.append(Notice("attempts", student.id, text))
        # Use the earliest identical upload, so that resubmitting incurs no late penalty.
        dated = [upload for upload in uploads if upload.received] if others else []
        identical = [upload for upload in dated if contents[id(upload)].identity == latest.identity]
        if identical and id(selected) not in errors:
            selected = identical[-1]
        is_own_upload = normalize_id(student.id) in self._submitter_ids.get(id(selected), ())
        match = MatchedSubmission(
            student, selected, is_own_upload=is_own_upload, attachments=content.attachments
        )
        match.upload_labels = self._upload_labels[student]
        if isinstance(code := content.code, str):
            match.cause = code
            return match
        if files := self.policy.get_override(student.id).file:
            try:
                code = code.assign_files(files, self.export.course.exercises)
            except InputError as error:
                raise InputError(f"The policy sets `file` for {student.id}, but {error}") from None
        match.submission = code
        return match


def _has_label(upload: Upload, label: str | None) -> bool:
    part_labels = [upload.prefix + name for name in upload.parts]
    return label == upload.label or (not upload.platform and label in part_labels)


def _rank_by_recency(upload: Upload) -> tuple[object, ...]:
    """Sort by submission time, then platform, least depth, copy number and name."""
    received = upload.received or datetime.min
    name = ARCHIVE_NAME.sub("", upload.label)
    copy_number = split_copy_number(upload.label)[1]
    time = received.replace(tzinfo=received.tzinfo or UTC)
    return time, bool(upload.platform), -upload.prefix.count("/"), copy_number, name
