"""Fails if a dependency has no permissive licence, or if a crate declares one that its code never names."""

import json
import re
import subprocess
import sys
from pathlib import Path

PERMISSIVE = {
    *("0BSD", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0", "CC0-1.0", "CDLA-Permissive-2.0", "ISC"),
    *("MIT", "MIT-0", "Unicode-3.0", "Unlicense", "Zlib"),
}


def is_permissive(expression: str) -> bool:
    """Reads an SPDX expression from its innermost parentheses outwards."""

    def holds(flat: str) -> bool:
        choices = re.split(r" OR | ?/ ?", flat)
        return any(all(term.split(" WITH ")[0] in PERMISSIVE for term in it.split(" AND ")) for it in choices)

    while inner := re.search(r"\(([^()]*)\)", expression):
        expression = expression.replace(inner[0], "MIT" if holds(inner[1]) else "other")
    return holds(expression)


def main() -> None:
    metadata = json.loads(subprocess.check_output(["cargo", "metadata", "--locked", "--format-version", "1"]))
    faults = []
    for package in metadata["packages"]:
        if not is_permissive(package["license"] or ""):
            faults.append(f"{package['name']} is licensed {package['license']}")
        if package["id"] in metadata["workspace_members"]:
            code = "".join(path.read_text() for path in Path(package["manifest_path"]).parent.rglob("*.rs"))
            names = (dependency["name"].replace("-", "_") for dependency in package["dependencies"])
            faults += [f"{package['name']} does not use {name}" for name in names if f"{name}::" not in code]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
