"""Queries drawn at random from a tree."""

import random
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from trees import files_in


@dataclass(frozen=True)
class Query:
    text: str
    regex: bool = False
    ignore_case: bool = False

    def arguments(self) -> dict[str, object]:
        return {"query": self.text, "regex": self.regex, "ignore_case": self.ignore_case}

    def ripgrep_flags(self) -> list[str]:
        flags = [
            "--hidden",
            "--no-require-git",
            "-n",
            *([] if self.regex else ["-F"]),
            *(["-i"] if self.ignore_case else []),
        ]
        return [*flags, "-e", self.text]


def draw(tree: Path, chance: random.Random, count: int) -> dict[str, list[Query]]:
    """`count` queries of each kind."""
    names = files_in(tree)
    texts = [
        (tree / name).read_bytes()[:40_000].decode(errors="ignore")
        for name in chance.sample(names, min(len(names), 1500))
    ]
    files_with = Counter(
        word for text in texts for word in sorted(set(re.findall(r"\b[A-Za-z_]\w{7,40}\b", text, re.ASCII)))
    )
    rare = [word for word, files in files_with.items() if files == 1]
    common = [word for word, _ in files_with.most_common(400)]
    phrases = [phrase for text in texts for phrase in re.findall(r"\b[A-Za-z]{3,} [a-z]{2,} [a-z]{3,}\b", text)]
    foreign = [word for text in texts for word in re.findall(r"\w{0,4}[^\x00-\x7f\s]\w{0,4}", text)] or ["naïve"]

    def short() -> str:
        word, length = chance.choice(rare), chance.randint(3, 7)
        return str(word[(start := chance.randrange(len(word) - length)) : start + length])

    def with_literal() -> str:
        word = chance.choice(rare)
        return chance.choice(
            [rf"{word[:8]}\w*\(", rf"\b\w+{word[-7:]}\b", rf"^\s*\w+ .*{word}", rf"{word[:5]}.*{word[-4:]}"]
        )

    def without_literal() -> str:
        n = chance.randint(5, 12)
        return chance.choice(
            [rf"\b[A-Z]{{{n}}}\d+\b", rf"\d{{{n}}}\s+\w", rf"^\s+[a-z]{{{n}}}\s\w+\s\w+$", rf"[a-f]{{{n}}}[x-z]"]
        )

    makers: dict[str, Callable[[], Query]] = {
        "rare identifiers": lambda: Query(chance.choice(rare)),
        "common identifiers": lambda: Query(chance.choice(common)),
        "3-7 character literals": lambda: Query(short()),
        "phrases without case": lambda: Query(chance.choice(phrases).lower(), ignore_case=True),
        "regexes with a literal": lambda: Query(with_literal(), regex=True),
        "regexes without one": lambda: Query(without_literal(), regex=True),
        "alternations": lambda: Query("|".join(chance.sample(rare, 3)), regex=True),
        "misses": lambda: Query(chance.choice(rare)[:6] + "_" + chance.choice(common)[::-1]),
        "non-ASCII": lambda: Query(chance.choice(foreign)),
    }
    return {kind: [make() for _ in range(count)] for kind, make in makers.items()}


def globs(tree: Path, chance: random.Random, count: int) -> list[str]:
    paths = [Path(name) for name in files_in(tree) if re.fullmatch(r"[\w/.-]+/[\w-]{5,}\.\w+", name)]
    shapes = ["**/{name}", "**/*{suffix}", "**/*{part}*", "{top}/**/*{suffix}", "**/{part}*.{{c,h,rs}}"]
    picks = enumerate(chance.choices(paths, k=count))
    return [
        shapes[at % len(shapes)].format(name=it.name, suffix=it.suffix, part=it.stem[:5], top=it.parts[0])
        for at, it in picks
    ]
