"""Cluster one chapter's similar solutions, in time linear in the class size.

Functions are similar if most of their fingerprints are equal. Solutions match if their similar
functions share enough rare fingerprints.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

Solution = dict[str, Sequence[int]]  # exercise name -> fingerprints

MIN_FUNCTION_DICE = 0.6  # Dice coefficient at which functions are similar
MIN_DUPLICATE_DICE = 0.65  # Dice coefficient at which solutions count as one author's
MAX_RARE_FRACTION, MAX_RARE_AUTHORS = 0.05, 3  # a fingerprint above both limits is common
MIN_FUNCTION_SIZE = 10  # fingerprints; shorter functions of a source match by chance
MIN_CLASS_SIZE = 10  # for discounting the fingerprints that a majority has
MAX_POSTINGS, MAX_CANDIDATES = 16, 3  # per fingerprint; per solution
# A match needs a fraction of a solution's fingerprints, clamped to [MIN_MATCH_SIZE, cap].
MIN_MATCH_SIZE = 15
CLASSMATE_FRACTION, CLASSMATE_CAP = 0.3, 70  # only rare fingerprints count
SOURCE_FRACTION, SOURCE_CAP = 0.5, 150  # common fingerprints count too


@dataclass(frozen=True)
class Match:
    first: int  # a student's index
    second: int  # an index into the students followed by the sources
    exercises: tuple[str, ...]
    fraction: float  # of the fingerprints of `first`, shared in `exercises`


class SimilaritySearch:
    def __init__(self, students: list[Solution], sources: list[Solution]) -> None:
        self._student_count, self._solutions = len(students), students + sources
        self._hashes = [array("I", chain(*solution.values())) for solution in self._solutions]
        self._parents = list(range(len(self._solutions)))  # union-find forest
        attempted = [hashes for hashes in self._hashes[: len(students)] if hashes]
        counts = Counter(chain(*attempted))
        self._majority = {h for h, n in counts.items() if 2 * n > len(attempted) >= MIN_CLASS_SIZE}
        self.majority_fraction = sum(counts[h] for h in self._majority) / (counts.total() or 1)

    def find_clusters(self) -> list[list[Match]]:
        """Return a spanning tree of matches for each connected component."""
        clusters = defaultdict(list)
        for match in [*self._match_sources(), *self._match_classmates()]:
            clusters[self._find_root(match.first)].append(match)
        return list(clusters.values())

    def _match_sources(self) -> Iterator[Match]:
        index = _InvertedIndex()
        eligible: dict[int, Solution] = {}
        for source in range(self._student_count, len(self._solutions)):
            index.add_solution(source, self._hashes[source])
            functions = self._solutions[source].items()
            eligible[source] = {name: h for name, h in functions if len(h) >= MIN_FUNCTION_SIZE}
        for student, solution in enumerate(self._solutions[: self._student_count]):
            hashes = set(self._hashes[student])
            candidates = index.find_candidates(hashes) if len(eligible) > 1 else list(eligible)
            for source in candidates:
                size = sum(map(len, eligible[source].values()))
                threshold = min(max(SOURCE_FRACTION * size, MIN_MATCH_SIZE), SOURCE_CAP)
                if len(hashes.intersection(self._hashes[source])) < threshold:
                    continue
                shared = _find_shared_hashes(solution, eligible[source])
                if sum(map(len, shared.values())) >= threshold:
                    # Short functions prove nothing, but belong to the fraction that is shown.
                    shared = _find_shared_hashes(solution, self._solutions[source])
                    yield self._merge_clusters(student, source, shared)
                    break

    def _match_classmates(self) -> Iterator[Match]:
        common, index = self._find_common_hashes(), _InvertedIndex()
        for student in range(self._student_count):
            rare = set(self._hashes[student]) - common
            candidates = index.find_candidates(rare) if len(rare) >= MIN_MATCH_SIZE else []
            for other in candidates:
                if self._find_root(student) != self._find_root(other):
                    size = min(len(self._hashes[student]), len(self._hashes[other]))
                    threshold = min(max(CLASSMATE_FRACTION * size, MIN_MATCH_SIZE), CLASSMATE_CAP)
                    shared = _find_shared_hashes(self._solutions[student], self._solutions[other])
                    if sum(len(hashes & rare) for hashes in shared.values()) >= threshold:
                        yield self._merge_clusters(student, other, shared)
            index.add_solution(student, rare)

    def _find_common_hashes(self) -> set[int]:
        """Count near-duplicates as one author, so that a widely copied solution stays rare."""
        index = _InvertedIndex()
        originals: dict[int, Sequence[int]] = {}  # the first solution of each author
        authors: dict[int, array[int]] = {}  # the union of each author's solutions
        for student in range(self._student_count):
            hashes = set(self._hashes[student]) - self._majority
            for author in index.find_candidates(hashes):
                if _compute_dice(hashes, originals[author]) >= MIN_DUPLICATE_DICE:
                    authors[author].extend(hashes.difference(authors[author]))
                    break
            else:
                originals[student], authors[student] = array("I", hashes), array("I", hashes)
                index.add_solution(student, hashes)
        limit = max(MAX_RARE_AUTHORS, MAX_RARE_FRACTION * sum(map(bool, authors.values())))
        counts = Counter(chain(*authors.values()))
        return self._majority | {value for value, count in counts.items() if count > limit}

    def _merge_clusters(self, first: int, second: int, shared: dict[str, set[int]]) -> Match:
        self._parents[self._find_root(first)] = self._find_root(second)
        fraction = sum(map(len, shared.values())) / len(self._hashes[first])
        return Match(first, second, tuple(shared), fraction)

    def _find_root(self, member: int) -> int:
        while (parent := self._parents[member]) != member:
            self._parents[member], member = self._parents[parent], parent
        return member


class _InvertedIndex:
    def __init__(self) -> None:
        self._postings: dict[int, list[int]] = defaultdict(list)

    def add_solution(self, solution_id: int, hashes: Iterable[int]) -> None:
        for fingerprint in hashes:
            if len(ids := self._postings[fingerprint]) < MAX_POSTINGS:
                ids.append(solution_id)

    def find_candidates(self, hashes: Iterable[int]) -> list[int]:
        posting_lists = list(filter(None, map(self._postings.get, hashes)))
        # Truncated posting lists are biased to low indices, so they are only a fallback.
        complete = [ids for ids in posting_lists if len(ids) < MAX_POSTINGS]
        votes = Counter(chain(*(complete if len(complete) >= MIN_MATCH_SIZE else posting_lists)))
        # The sort is stable, so ties stay in the order of the IDs.
        return sorted(sorted(votes), key=votes.__getitem__, reverse=True)[:MAX_CANDIDATES]


def _find_shared_hashes(first: Solution, second: Solution) -> dict[str, set[int]]:
    """Map each exercise whose functions are similar to the fingerprints that they share."""
    pairs = ((name, set(hashes), set(second.get(name, ()))) for name, hashes in first.items())
    return {name: a & b for name, a, b in pairs if _compute_dice(a, b) >= MIN_FUNCTION_DICE}


def _compute_dice(first: set[int], second: Collection[int]) -> float:
    """`second` must have no duplicates."""
    return 2 * len(first.intersection(second)) / (len(first) + len(second) or 1)
