"""Masking, documents, and the bytes that a model must read."""

import gzip
import random
import re
import shutil
import subprocess
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import queries
import trees
from report import Row, mean_row, once, side_by_side
from search import indexed, our_flags, run_quietly
from servers import OURS, WORK, node_peer, ours, output, rust_peer

# Documentation and sample packages that hold PDFs and office files made by many programs.
PACKAGES = """debian-reference-en developers-reference maint-guide debian-policy r-doc-pdf bash-doc gnuplot-doc
    libtasn1-doc shared-mime-info fontconfig valgrind nettle-dev bzip2-doc zsh-doc cvs asymptote-doc octave-doc
    libreoffice-dev-doc r-cran-readxl r-cran-openxlsx r-cran-gdata python3-docx python-odf-doc
    libspreadsheet-parseexcel-perl clamav-testfiles libimage-exiftool-perl debian-history debmake-doc cxxtest"""
OFFICE = {".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".ods", ".ppt", ".pptx", ".odp"}


def documents() -> list[Path]:
    folder = WORK / "documents"
    if not folder.exists():
        folder.mkdir()
        for package in PACKAGES.split():
            for path in sorted(trees.debian_package(package).glob("usr/**/*")):
                name = Path(path.name.removesuffix(".gz"))
                if name.suffix in {".pdf", ".epub", *OFFICE} and path.is_file() and not path.is_symlink():
                    content = path.read_bytes()
                    (folder / f"{package}-{name}").write_bytes(
                        gzip.decompress(content) if path.suffix == ".gz" else content
                    )
    return sorted(folder.iterdir())


def words(text: str) -> Counter[str]:
    # pdftotext joins a word that was hyphenated at a line end.
    joined = re.sub(r"(?<=\w)[-\u00ad]\n", "", unicodedata.normalize("NFKC", text))
    return Counter(re.findall(r"[^\W\d_]{2,}", joined.lower()))


def reference_text(path: Path) -> str:
    """pdftotext's reading of the file, or for an office file of LibreOffice's rendering of it."""
    if path.suffix in OFFICE:
        folder = WORK / "rendered" / path.name
        if not folder.exists():
            folder.mkdir(parents=True)
            sheets = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"
            form = sheets if path.suffix in {".xls", ".xlsx", ".ods"} else "pdf"
            subprocess.run(
                ["soffice", "--headless", "--convert-to", form, "--outdir", folder, path],
                capture_output=True,
                check=False,
            )
        return "\n".join(reference_text(it) if it.suffix == ".pdf" else it.read_text() for it in folder.iterdir())
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, check=False).stdout.decode(errors="replace")


def recall(_: random.Random) -> Iterator[Row]:
    by_format = defaultdict(list)
    for path in (path for path in documents() if path.suffix != ".epub"):
        expected = words(reference_text(path))
        if expected.total() >= 10:
            run = subprocess.run(
                [OURS, "read", path.name, "--no-redact"], cwd=path.parent, capture_output=True, check=False
            )
            found = (expected & words(run.stdout.decode())).total()
            by_format[path.suffix].append((found, expected.total()))
            if found < 0.95 * expected.total():
                print(f"<!-- {path.name}: {found} of {expected.total()} words {run.stderr.decode()[:100]!r} -->")
    for suffix, files in sorted(by_format.items()):
        under = sum(found < 0.95 * total for found, total in files)
        share = 100 * sum(found for found, _ in files) / sum(total for _, total in files)
        yield Row(f"Words found in {len(files)} `{suffix}` files ({under} under 95%)", round(share, 1), unit="%")


def speed(chance: random.Random) -> Iterator[Row]:
    tree = trees.linux()
    drawn = [query for kind in queries.draw(tree, chance, 4).values() for query in kind]
    with indexed(tree)[0] as masked, indexed(tree, "--no-redact")[0] as plain:
        names = chance.sample([name for name in trees.files_in(tree) if name.endswith(".c")], 60)
        times = [
            side_by_side(21, partial(masked.call, "read", path=name), partial(plain.call, "read", path=name))
            for name in names
        ]
        yield mean_row("`read` with masking", times, "without", 1 / 1.1)
        times = [
            side_by_side(
                7, partial(masked.call, "grep", **it.arguments()), partial(plain.call, "grep", **it.arguments())
            )
            for it in drawn
        ]
        yield mean_row("`grep` with masking", times, "without", 1 / 1.1)
        grep = partial(run_quietly, tree, OURS, "grep")
        times = [
            side_by_side(1, partial(grep, *our_flags(it)), partial(grep, "--no-redact", *our_flags(it))) for it in drawn
        ]
        yield mean_row("the same, on the command line", times, "without", 1 / 1.1)
        yield Row(
            "Outline of `kernel/fork.c`",
            side_by_side(5, partial(masked.call, "read", path="kernel/fork.c", outline=True))[0],
        )
    for path in (path for path in documents() if path.suffix == ".pdf"):
        pages = re.search(rb"Pages: +(\d+)", subprocess.run(["pdfinfo", path], capture_output=True, check=False).stdout)
        if pages and 80 <= int(pages[1]) <= 130:
            a, b = side_by_side(
                3, partial(output, OURS, "read", path.name, cwd=path.parent), partial(output, "pdftotext", path, "-")
            )
            yield Row(f"`read` of {path.name}, {int(pages[1])} pages", a, b, "pdftotext", 1)
            with ours(path.parent) as server:
                first = once(partial(server.call, "read", path=path.name))
                yield Row(
                    "its second page",
                    once(partial(server.call, "read", path=path.name, start_line=1000)),
                    first,
                    "first",
                )


def bytes_read(_: random.Random) -> Iterator[Row]:
    root = trees.scratch("bytes") / "tokio"
    shutil.copytree(trees.small(), root)
    for name in "abc":
        shutil.copy(root / "src/lib.rs", root / f"{name}.rs")
    old, new = "clippy::cognitive_complexity,", "clippy::too_many_lines,"
    with ours(root) as mine, rust_peer(root) as rust, node_peer(root) as node:
        answers = {
            "A search": (
                mine.call("grep", query="JoinError", file_glob="*.rs"),
                rust.call("search_files_content", path=str(root), pattern="*.rs", query="JoinError"),
            ),
            "Finding by glob": (
                mine.call("find", pattern="*mutex*"),
                rust.call("search_files", path=str(root), pattern="*mutex*"),
                node.call("search_files", path=str(root), pattern="**/*mutex*"),
            ),
            "A listing (ours has sizes)": (
                mine.call("find", path="src/sync"),
                *(peer.call("list_directory", path=str(root / "src/sync")) for peer in (rust, node)),
            ),
            "An edit": (
                mine.call("edit", path="a.rs", find=old, replace=new),
                *(
                    peer.call("edit_file", path=str(root / name), edits=[{"oldText": old, "newText": new}])
                    for peer, name in ((rust, "b.rs"), (node, "c.rs"))
                ),
            ),
        }
        for work, (our_answer, *theirs) in answers.items():
            yield Row(
                work, len(our_answer.encode()), min(len(answer.encode()) for answer in theirs), "best peer", 1, "bytes"
            )
        long_file = "src/net/udp.rs"
        yield Row(
            "An outline",
            len(mine.call("read", path=long_file, outline=True)),
            (root / long_file).stat().st_size,
            "the file",
            unit="bytes",
        )
