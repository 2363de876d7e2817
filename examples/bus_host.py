"""A host on Filewright's event bus: it writes a note, reads it back, and prints the events on the way.

python3 examples/bus_host.py [PROGRAM]
"""

import json
import subprocess
import sys
import tempfile
from typing import IO, Any


def invoke(requests: IO[str], events: IO[str], name: str, **arguments: str) -> Any:
    """Events come in order, so everything up to the result belongs to this call."""
    event = {"type": "tool.invoke", "payload": {"id": name, "name": name, "arguments": arguments}}
    print(json.dumps(event), file=requests, flush=True)
    for line in events:
        answer = json.loads(line)
        payload = answer["payload"]
        print(answer["type"], payload.get("name") or payload.get("path") or payload.get("code"))
        if answer["type"] == "tool.result":
            return payload["output_structured"]
    raise EOFError("the bus has ended")


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else "filewright"
    with tempfile.TemporaryDirectory() as session:
        command = [program, "bus", "--session-dir", session]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as bus:
            assert bus.stdin and bus.stdout
            invoke(bus.stdin, bus.stdout, "write_file", path="notes/today.md", content="Ship it.\n")
            print(invoke(bus.stdin, bus.stdout, "read_file", path="notes/today.md")["content"], end="")


if __name__ == "__main__":
    main()
