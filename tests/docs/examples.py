#!/usr/bin/env python3
"""Runs the manual's examples: examples.py PROGRAM [--update] [PAGE.md...]

Each page's `sh` blocks run in order, in a folder of their own. A `text` block
right after one is what it must print, messages included. --update rewrites
those blocks, and the pictures that the examples draw into docs/images.
"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Their commands install, benchmark or need a cluster.
NOT_RUN = {"install.md", "large-data.md", "speed.md"}
EXAMPLE = re.compile(r"(```sh\n(.*?)```\n)(\n```text\n(.*?)```\n)?", re.S)


def with_outputs(page: Path, folder: Path) -> str:
    """The page's text, with what its examples print now."""

    def run(example: re.Match[str]) -> str:
        # scripts/test has a step of its own in CI.
        commands = re.sub(r"^scripts/test.*", "", example[2], flags=re.M)
        ran = subprocess.run(
            ["bash", "-ec", commands],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if ran.returncode != 0:
            sys.exit(f"{page.name} failed:\n{commands}{ran.stdout[-2000:]}")
        output = f"\n```text\n{ran.stdout}```\n" if example[3] else ""
        return example[1] + output

    (folder / "docs" / "images").mkdir(parents=True)
    for name in ("data", "scripts"):
        (folder / name).symlink_to(ROOT / name)
    return EXAMPLE.sub(run, page.read_text())


def main() -> int:
    program = Path(sys.argv[1]).resolve()
    os.environ["PATH"] = f"{program.parent}:{os.environ['PATH']}"
    status = 0
    chosen = [word for word in sys.argv[2:] if word.endswith(".md")]
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        if page.name in NOT_RUN or (chosen and page.name not in chosen):
            continue
        with tempfile.TemporaryDirectory() as folder:
            text = with_outputs(page, Path(folder))
            if "--update" in sys.argv:
                shutil.copytree(f"{folder}/docs", ROOT / "docs", dirs_exist_ok=True)
        if "--update" in sys.argv:
            page.write_text(text)
        elif text != page.read_text():
            subprocess.run(["diff", page, "-"], input=text, text=True)
            print(f"{page.name} shows other output than its examples print")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
