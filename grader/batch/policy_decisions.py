"""Record the entries of policy.toml as decisions, and build the policy that is in force."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Any

import msgspec
from msgspec.structs import fields, replace

from grader.batch.marked_rows import build_step_label
from grader.batch.policy import LabelledAdjustment, Policy, StudentOverride
from grader.decisions.records import Attribution, Decision, Key, Kind, get_login_name
from grader.decisions.store import DecisionStore
from grader.marking.kinds import APPEAL
from grader.messages import Message
from grader.tables.io import normalize_id
from grader.tables.notice import Notice


class AdjustmentValue(msgspec.Struct, frozen=True):
    points: Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]
    bonus: bool = False


ADJUSTMENT = Kind("adjust", AdjustmentValue)  # the subject distinguishes a student's adjustments
DROP = Kind("drop", bool)  # the subject names the case
# Every other key of the policy is a kind with the same name.
CLASS_KINDS = {
    field.name: Kind(field.name, field.type)
    for field in fields(Policy)
    if field.name not in ("drop", "students")
}
STUDENT_KINDS = {
    field.name: Kind(field.name, field.type)
    for field in fields(StudentOverride)
    if field.name not in ("adjust", "student")
}
_SOURCE = _NAMESPACE = "policy"


class _Entry(msgspec.Struct):
    kind: str
    student: str
    subject: str
    value: Any
    reason: str = ""


def import_policy(store: DecisionStore, policy: Policy) -> list[Notice]:
    """Record how `policy` differs from the last one imported. Return notices of any conflicts."""
    notices = []
    new = {ascii((e.kind, normalize_id(e.student), e.subject)): e for e in _iter_entries(policy)}
    with store.transaction():
        old = store.read_state(_NAMESPACE, _Entry)
        for name, entry in (old | new).items():
            value = msgspec.json.decode(msgspec.json.encode(entry.value)) if name in new else None
            if name in old and old[name].value == value:
                continue
            store.write_state(_NAMESPACE, name, new.get(name))
            key = Key(Kind(entry.kind, Any), entry.student, entry.subject)
            latest = store.get_latest(key)
            if latest and latest.value == value:
                continue
            if latest and latest.source != _SOURCE:
                decision = f"the decision by {latest.format_attribution()}"
                if value is None:
                    text = f"`{entry.kind}` was removed from the policy, but {decision} stands."
                else:
                    text = f"The policy's new `{entry.kind}` replaces {decision}."
                notices.append(Notice("conflict", entry.student or "the class", text))
                if value is None:
                    continue
            reason = "removed from the policy" if value is None else entry.reason
            attribution = Attribution(get_login_name(), _SOURCE, reason)
            store.record_decision(key, value, attribution, latest.revision if latest else 0)
    return notices


def _iter_entries(policy: Policy) -> Iterator[_Entry]:
    for name in CLASS_KINDS:
        if value := getattr(policy, name):
            yield _Entry(name, "", "", value)
    for case_name in policy.drop:
        yield _Entry(DROP.name, "", case_name, True)
    for override in policy.students.values():
        for name in STUDENT_KINDS:
            if value := getattr(override, name):
                yield _Entry(name, override.student, "", value)
        counts: Counter[str] = Counter()
        for item in override.adjustments:
            # Keyed by reason rather than index, so that removing one does not change the others.
            counts[item.reason] += 1
            subject = f"{item.reason} #{counts[item.reason]}"
            value = AdjustmentValue(item.points, item.bonus)
            yield _Entry(ADJUSTMENT.name, override.student, subject, value, item.reason)


def requires_regrade(decision: Decision) -> bool:
    """Whether `decision` changes which code or cases are graded, rather than only the score."""
    return decision.kind in (DROP.name, *STUDENT_KINDS.keys() - {"due", "received"})


def build_policy(store: DecisionStore, default_due: datetime | None) -> Policy:
    """Return the policy that the decisions in force make up, whatever their source."""
    policy = Policy(default_due, drop=tuple(d.subject for d in store.list_current(DROP) if d.value))
    for name, kind in CLASS_KINDS.items():
        for decision in store.list_current(kind, student=""):
            setattr(policy, name, decision.decode_value(kind))
    for name, kind in (*STUDENT_KINDS.items(), (ADJUSTMENT.name, ADJUSTMENT)):
        for decision in store.list_current(kind):
            if not decision.student:
                continue
            override, value = policy.get_override(decision.student), decision.decode_value(kind)
            if kind is ADJUSTMENT:
                label = build_step_label("step.adjusted", decision)
                item = LabelledAdjustment(value.points, decision.reason, value.bonus, label)
                value = (*override.adjustments, item)
            override = replace(override, student=decision.student, **{name: value})
            policy.students[normalize_id(decision.student)] = override
    for decision in store.list_current(APPEAL):
        appeal, override = decision.decode_value(APPEAL), policy.get_override(decision.student)
        if appeal.outcome == "upheld" and appeal.points:
            reason = f"appeal {appeal.subject}".strip()
            item = LabelledAdjustment(appeal.points, reason, label=Message("step.appeal"))
            adjustments = (*override.adjustments, item)
            override = replace(override, student=decision.student, adjust=adjustments)
            policy.students[normalize_id(decision.student)] = override
    return policy
