"""Read the code and the attachments of a class's uploads. Unchanged code is not parsed again."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.batch.attachments import AttachmentCollector, UploadContent
from grader.batch.memo import MemoFile
from grader.batch.store import Attachment
from grader.lms.digest import compute_upload_digest
from grader.lms.export import LmsExport
from grader.lms.formats import Upload
from grader.pool import map_parallel
from grader.submission.model import Submission

_MIN_UPLOADS_PER_PROCESS = 50


@dataclass(frozen=True)
class UploadReader:
    export: LmsExport
    collector: AttachmentCollector | None  # None unless the assignment has written questions
    memo: MemoFile[Submission | str]
    process_count: int

    def read_uploads(self, uploads: Sequence[Upload]) -> list[UploadContent]:
        indices = range(len(uploads))
        staged = self._stage_attachments(uploads)
        may_lack_code = [staged[index][1] for index in indices]
        codes = self.memo.map_items(
            lambda index: self.export.read_upload(uploads[index], may_lack_code[index]),
            indices,
            list(map(self._compute_key, uploads, may_lack_code)),
            self.process_count,
            _is_fully_read,
        )
        return [
            UploadContent(codes[index], staged[index][0], f"{upload.label.rpartition('/')[2]}.txt")
            for index, upload in enumerate(uploads)
        ]

    def _stage_attachments(
        self, uploads: Sequence[Upload]
    ) -> dict[int, tuple[list[Attachment], bool]]:
        """Map each upload's index to the result of `AttachmentCollector.stage_upload`."""
        indices, collector = range(len(uploads)), self.collector
        if not collector:
            return {index: ([], False) for index in indices}
        return dict(
            map_parallel(
                lambda index: collector.stage_upload(self.export, uploads[index]),
                indices,
                self.process_count,
                min_jobs_per_process=_MIN_UPLOADS_PER_PROCESS,
            )
        )

    def _compute_key(self, upload: Upload, may_lack_code: bool) -> str | None:
        if self.export.find_extraction_errors(upload):
            return None
        digest = compute_upload_digest(upload)
        return digest and f"{digest}-{may_lack_code}"


def _is_fully_read(code: Submission | str) -> bool:
    """A failure is tried again, since its cause may be a full disk or a missing library."""
    return isinstance(code, Submission) and not code.refused and "" not in code.notes
