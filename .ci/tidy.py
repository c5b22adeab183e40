#!/usr/bin/env python3
"""Runs clang-tidy on the code of a build: .ci/tidy.py BUILD [PATTERN]

With a pattern, it checks only the compiled files whose paths match it.

A room is compiled as one file that includes its sources. It is checked as one too, which parses its
headers once. Many checks look only at the main file, so here the sources are joined, not included.
"""
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Generated files that only include a header, or instantiate a hop that another one stands for.
SKIPPED = r"/tests/headers/|_hop_(?!float-Su3TwoRows|float-HisqPhase)\w+-\w+\.cpp$|\.f90$"
SKIPPED += "|/nanobind/src/"


def sources_of(file: Path) -> list[Path]:
    if "/Unity/" not in str(file):
        return [file]
    return [Path(name) for name in re.findall(r'#include "(.*)"', file.read_text())]


def check(entry: dict[str, str]) -> str:
    """Returns the findings, with each place in the joined file given as that in its source."""
    sources = sources_of(Path(entry["file"]))
    command = shlex.split(entry["command"])
    command = command[:command.index("-o")] + [f"-iquote{source.parent}" for source in sources]
    if sources[0].name == "spgemm_baseline.cpp":  # perf/CMakeLists.txt says why
        command.append("-fdelayed-template-parsing")
    lines = [(f"{source}:{number}", line) for source in sources
             for number, line in enumerate(source.read_text().splitlines(keepends=True), 1)]
    with tempfile.TemporaryDirectory() as folder:
        joined = Path(folder, "joined" + sources[0].suffix)
        joined.write_text("".join(line for _, line in lines))
        Path(folder, "compile_commands.json").write_text(json.dumps(
            [{"directory": folder, "file": str(joined), "arguments": [*command, str(joined)]}]))
        done = subprocess.run(["clang-tidy", "--config-file=.clang-tidy", "--quiet", "-p", folder,
                               str(joined)], capture_output=True, text=True)
    place = re.compile(re.escape(str(joined)) + r":(\d+)")
    findings = place.sub(lambda at: lines[int(at[1]) - 1][0], done.stdout)
    return findings + done.stderr if done.returncode else ""


def main(build: str, wanted: str = "") -> int:
    entries = [entry for entry in json.loads(Path(build, "compile_commands.json").read_text())
               if re.search(wanted, entry["file"]) and not re.search(SKIPPED, entry["file"])]
    entries.sort(key=lambda entry: -len(sources_of(Path(entry["file"]))))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = "".join(pool.map(check, entries))
    print(findings, end="")
    return 1 if findings or not entries else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
