"""Draws the demo's papers. Subjects overlap, as real ones do, so that no method recovers them perfectly."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from random import Random

from litatlas.demo.subjects import FIRST_YEAR, LAST_YEAR, Subject, all_subjects, sentence_frames

FIRST_PMID = 900_000_001  # real PMIDs have eight digits at most
SENTENCES = {"background": (1, 2), "methods": (1, 2), "results": (2, 4), "conclusions": (1, 2)}
PAPERS_PER_GRANT = 12

_YEARLY_GROWTH = 1.02
_CHECK_TAGS = ["Humans", "Animals", "Female", "Male", "Adult", "Middle Aged"]
_SLOT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Paper:
    pmid: int
    subject: Subject
    year: int
    journal: str
    title: str
    sections: dict[str, str]
    mesh: list[str]
    grants: list[int]
    references: list[int]
    retracted: bool = False


class _Writer:
    """Writes one paper: mostly on its subject, partly on a second one, and partly in general terms."""

    def __init__(self, random: Random, subject: Subject, second: Subject) -> None:
        self.random = random
        own, area, field = subject.phrases
        # A paper dwells on a few of its subject's phrases.
        few = {kind: random.sample(own[kind], 3) for kind in ("factors", "outcomes")}
        self.sources = [own | few, second.phrases[0], area, field]
        # The field's large part ties its areas together, so that the map's coarser level follows the fields.
        self.weights = [random.uniform(0.3, 0.7), random.uniform(0.0, 0.25), 0.22, 0.3]

    def phrase(self, kind: str) -> str:
        weights = [
            weight * (kind in source) for weight, source in zip(self.weights, self.sources, strict=True)
        ]
        return self.random.choice(self.random.choices(self.sources, weights)[0][kind])

    def sentence(self, frame: str) -> str:
        used: set[str] = set()

        def fill(slot: re.Match[str]) -> str:
            if slot[1] == "number":
                return str(self.random.randint(6, 60))
            if slot[1] == "chance":
                return f"{self.random.uniform(0.001, 0.04):.3f}"
            while (phrase := self.phrase(f"{slot[1]}s")) in used:
                pass
            used.add(phrase)
            return phrase

        text = _SLOT.sub(fill, frame)
        # Names such as mRNA and p53 keep their small letter.
        return text if re.match(r"\w[A-Z\d]", text) else text[0].upper() + text[1:]

    def passage(self, part: str, least: int, most: int) -> str:
        frames = self.random.sample(sentence_frames()[part], self.random.randint(least, most))
        return " ".join(map(self.sentence, frames))

    def headings(self) -> list[str]:
        topical = {self.phrase("mesh") for _ in range(self.random.randint(6, 10))}
        return sorted(topical.union(self.random.sample(_CHECK_TAGS, 2)))


def _neighbour(random: Random, subject: Subject, year: int, stay: float) -> Subject:
    """The subject itself with probability `stay`, else a living one, most often from its area or field."""
    return subject if random.random() < stay else random.choices(*_others(subject, year))[0]


@cache
def _others(subject: Subject, year: int) -> tuple[list[Subject], list[int]]:
    """The other living subjects, and how close each is."""
    others = [other for other in all_subjects() if other is not subject and other.first <= year <= other.last]
    return others, [
        300 if other.area == subject.area else 120 if other.field == subject.field else 1 for other in others
    ]


def draw_papers(count: int, seed: int) -> list[Paper]:
    """In order of year and PMID. A paper cites only earlier ones."""
    random, subjects = Random(seed), all_subjects()
    cells = [(year, subject) for year in range(FIRST_YEAR, LAST_YEAR + 1) for subject in subjects]
    weights = [subject.weight(year) * _YEARLY_GROWTH ** (year - FIRST_YEAR) for year, subject in cells]
    drawn = sorted(random.choices(cells, weights, k=count), key=lambda cell: cell[0])

    papers: list[Paper] = []
    written: dict[Subject, list[int]] = defaultdict(list)
    for pmid, (year, subject) in enumerate(drawn, FIRST_PMID):
        writer = _Writer(random, subject, _neighbour(random, subject, year, stay=0))
        # A subject's grants follow one another, each paying for a run of its papers and a few nearby.
        sponsors = [_neighbour(random, subject, year, stay=0.85) for _ in range(random.choice([0, 1, 1, 2]))]
        grants = {
            len(written[sponsor]) // PAPERS_PER_GRANT * len(subjects) + subjects.index(sponsor) + 1
            for sponsor in sponsors
        }
        cited = [written[_neighbour(random, subject, year, stay=0.7)] for _ in range(random.randint(5, 14))]
        scope = subject.field if random.random() < 0.85 else "General Medicine"
        paper = Paper(
            pmid=pmid,
            subject=subject,
            year=year,
            journal=f"Generated Journal of {scope}",
            title=writer.passage("title", 1, 1),
            sections={part: writer.passage(part, *bounds) for part, bounds in SENTENCES.items()},
            mesh=writer.headings(),
            grants=sorted(grants),
            references=sorted({random.choice(earlier) for earlier in cited if earlier}),
        )
        papers.append(paper)
        written[subject].append(pmid)
    return papers
