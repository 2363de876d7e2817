"""Replays real changes: the files that differ between two releases of Linux, of Django and of some crates."""

import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import trees
from report import Row
from servers import WORK, ours

FILES = {"Linux": 700, "Django": 500, "crates": 300}
CRATES = {"tokio": "1.30.0", "regex-automata": "0.4.0", "clap_builder": "4.4.0", "rustix": "0.38.44"}


def django(version: str) -> Path:
    folder = WORK / f"django-{version}"
    if not folder.exists():
        subprocess.run(
            [
                sys.executable,
                "-m",
                "pip",
                "install",
                "-q",
                "--no-deps",
                "--no-compile",
                "--target",
                folder,
                f"django=={version}",
            ],
            check=True,
        )
    return folder


def old_crate(name: str, version: str) -> Path:
    subprocess.run(["cargo", "info", "-q", f"{name}@{version}"], cwd=WORK.anchor, capture_output=True, check=True)
    return trees.crate(name).parent / f"{name}-{version}"


def changed_files(old: Path, new: Path) -> list[tuple[Path, Path]]:
    def is_change(a: Path, b: Path) -> bool:
        return (
            a.suffix in {".c", ".h", ".py", ".rs", ".js", ".html", ".rst", ".S"}
            and b.is_file()
            and a.read_bytes() != b.read_bytes()
        )

    return [(old / name, new / name) for name in trees.files_in(old) if is_change(old / name, new / name)]


def damaged(text: str, how: Callable[[str], str]) -> str:
    return "".join(how(line) if line.strip() else line for line in text.splitlines(keepends=True))


def damage_for(old: str, new: str, chance: random.Random) -> Callable[[str], str]:
    """One of the ways in which models get indentation wrong, applied to both sides alike."""
    indents = [line[: len(line) - len(line.lstrip())] for line in (old + new).splitlines() if line.strip()]
    common = min(indents, key=len, default="")
    ways: list[Callable[[str], str]] = [lambda line: "    " + line]
    if common and all(indent.startswith(common) for indent in indents):
        ways.append(lambda line: line.removeprefix(common))
    if any("\t" in indent for indent in indents):
        ways.append(lambda line: re.sub(r"^[ \t]+", lambda indent: indent[0].expandtabs(4), line))
    return chance.choice(ways)


def replay(chance: random.Random) -> Iterator[Row]:
    sources = {
        "Linux": changed_files(trees.linux(), trees.linux("6.12")),
        "Django": changed_files(django("3.2"), django("4.2")),
        "crates": [
            pair
            for name, version in CRATES.items()
            for pair in changed_files(old_crate(name, version), trees.crate(name))
        ],
    }
    pairs = [pair for name, found in sources.items() for pair in chance.sample(found, min(len(found), FILES[name]))]
    root = trees.scratch("replay")
    tallies: dict[str, Counter[str]] = {
        kind: Counter() for kind in ("Clean diffs", "Diffs without line numbers", "Edits with damaged indentation")
    }
    with ours(root, "--no-redact", state=trees.scratch("replay-state")) as server:

        def judge(kind: str, source: Path, expected: bytes, tool: str, **arguments: object) -> None:
            (root / "f").write_bytes(source.read_bytes())
            is_refused = server.attempt(tool, path="f", **arguments).get("isError")
            verdict = "refused" if is_refused else "right" if (root / "f").read_bytes() == expected else "wrong"
            tallies[kind][verdict] += 1
            if verdict == "wrong" or (is_refused and kind == "Clean diffs"):
                print(f"<!-- {kind}: {verdict} on {source}: {str(arguments)[:900] if tool == 'edit' else ''} -->")

        for old, new in pairs:
            diff = subprocess.run(
                ["git", "diff", "--no-index", old, new], capture_output=True, check=False
            ).stdout.decode()
            hunks, before = diff[diff.index("\n@@") + 1 :], old.read_bytes().decode()
            judge("Clean diffs", old, new.read_bytes(), "patch", patch=hunks)
            judge(
                "Diffs without line numbers",
                old,
                new.read_bytes(),
                "patch",
                patch=re.sub(r"(?m)^@@ [^@]* @@", "@@", hunks),
            )
            start, body = chance.choice(re.findall(r"(?m)^@@ -(\d+).*\n((?:[ +\\-].*\n)+)", hunks))
            find, replace = (
                "".join(line[1:] + "\n" for line in body.split("\n") if line[:1] in (" ", sign)) for sign in "-+"
            )
            at = sum(len(line) + 1 for line in before.split("\n")[: max(int(start) - 1, 0)])
            if find.strip() and before.startswith(find, at):
                how, expected = damage_for(find, replace, chance), before[:at] + replace + before[at + len(find) :]
                # Where `find` comes through undamaged, it matches exactly, and `replace` is rightly written as it is.
                if damaged(find, how) == find:
                    continue
                judge(
                    "Edits with damaged indentation",
                    old,
                    expected.encode(),
                    "edit",
                    find=damaged(find, how),
                    replace=damaged(replace, how),
                )
    for kind, tally in tallies.items():
        for verdict in ("right", "refused", "wrong"):
            yield Row(f"{kind}: {verdict}, of {tally.total()}", tally[verdict], unit="")
