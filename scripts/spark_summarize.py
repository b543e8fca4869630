"""Summarizes CSV files on a Spark cluster. docs/large-data.md has the details.

    spark-submit spark_summarize.py DATA... -o FILE [OPTIONS] [-- FLAGS OF basisfit summarize]
"""

import argparse
import contextlib
import csv
import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
import zlib
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Iterable, Iterator

from pyspark import RDD, SparkContext


MOST_STEPS = 40
# A line that is not blank, a comment or Excel's sep=;
HEADER = re.compile(r'(?!\s*(#|$)|"?sep=)')


class Failure(Exception):
    """basisfit failed. The brackets let the driver find its words in Spark's stack trace."""

    PATTERN = re.compile(r"Failure: \[\[(.*?)\]\]$", re.DOTALL | re.MULTILINE)

    def __str__(self) -> str:
        return f"[[{self.args[0]}]]"


@dataclass(frozen=True)
class Summary:
    name: str  # of one part that it covers
    content: bytes
    # By the text without its digits: an example, and how many parts said the like.
    messages: dict[str, tuple[str, int]]


@dataclass(frozen=True)
class Basisfit:
    program: str
    flags: list[str]
    model: bytes | None
    seed: int

    def run(self, name: str, words: list[str], files: dict[str, bytes],
            chunks: Iterable[bytes] = ()) -> Summary:
        """Runs a command in a folder that holds `files`, with `chunks` as standard input."""
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
            for file, content in files.items():
                Path(folder, file).write_bytes(content)
            try:
                process = subprocess.Popen([self.program, *words, "-o", "summary"], cwd=folder,
                                           stdin=subprocess.PIPE, stderr=log, bufsize=1 << 20)
            except OSError as fault:
                raise Failure(f"{fault}; every machine needs basisfit, see --program") from None
            # It stops reading at an error, which its status and its message then tell.
            with contextlib.suppress(BrokenPipeError), process:
                assert process.stdin
                process.stdin.writelines(chunks)
            status = process.wait()
            log.seek(0)
            said = log.read().decode(errors="replace").strip()
            if status != 0:
                raise Failure(f"{name}: {said or f'basisfit ended with status {status}'}")
            messages = {re.sub(r"\d", "", text): (f"{name}: {text}", 1)
                        for text in re.split(r"\n(?=\S)", said) if text}
            return Summary(name, Path(folder, "summary").read_bytes(), messages)

    def summarize(self, name: str, chunks: Iterable[bytes]) -> Summary:
        # A retry draws the same folds. Two parts may be equal, but merge refuses one part twice.
        seed = zlib.crc32(f"{self.seed} {name}".encode())
        words = ["summarize", *self.flags, f"--seed={seed}"]
        if self.model is None:
            return self.run(name, words, {}, chunks)
        return self.run(name, [*words, "--like=model"], {"model": self.model}, chunks)

    def merge(self, a: Summary, b: Summary) -> Summary:
        merged = self.run(f"merging A, which has {a.name}, and B, which has {b.name}",
                          ["merge", "--threads=1", "A", "B"], {"A": a.content, "B": b.content})
        messages = dict(a.messages)
        for kind, (text, count) in chain(b.messages.items(), merged.messages.items()):
            example, earlier = messages.get(kind, (text, 0))
            messages[kind] = (example, earlier + count)
        return Summary(a.name, merged.content, messages)


def summarize_lines(basisfit: Basisfit, path: str, header: list[str], index: int,
                    lines: Iterable[str]) -> Iterator[Summary]:
    """Summarizes one partition, under the header that it lacks unless it starts a file."""
    rest = iter(lines)
    first = list(islice(rest, 1))
    if first:
        table = chain([] if first == header else header, first, rest)
        yield basisfit.summarize(f"{path}, part {index + 1}", (f"{x}\n".encode() for x in table))


def summaries(spark: SparkContext, basisfit: Basisfit, args: argparse.Namespace) -> RDD[Summary]:
    if args.whole_files:
        files = spark.binaryFiles(",".join(args.data), args.partitions)
        return files.map(lambda file: basisfit.summarize(file[0], [file[1]]))
    parts = []
    for path in args.data:
        lines = spark.textFile(path, args.partitions)
        header = [] if "--no-header" in basisfit.flags else lines.take(1)
        if header and not HEADER.match(header[0]):
            raise Failure(f"{path} does not start with its header, so it needs --whole-files")
        parts.append(lines.mapPartitionsWithIndex(partial(summarize_lines, basisfit, path, header)))
    return spark.union(parts)


def summarize_all(spark: SparkContext, basisfit: Basisfit, args: argparse.Namespace) -> Summary:
    parts = summaries(spark, basisfit, args)
    if parts.getNumPartitions() == 0:
        raise Failure(f"there is no data in {', '.join(args.data)}")
    whole: Summary = parts.treeReduce(basisfit.merge)
    return whole


def on_driver(basisfit: Basisfit, words: list[str], content: bytes) -> bytes:
    ran = subprocess.run([basisfit.program, *words], input=content, capture_output=True)
    if ran.returncode != 0:
        raise Failure(ran.stderr.decode(errors="replace").strip())
    return ran.stdout


def shown(basisfit: Basisfit, model: bytes, table: str) -> list[dict[str, str]]:
    text = on_driver(basisfit, ["show", "-", "--print", table], model).decode()
    return list(csv.DictReader(text.splitlines(keepends=True)))


def statistic(basisfit: Basisfit, model: bytes, name: str) -> list[float]:
    """Of each fit that has it. A model of the first release has no statistics."""
    rows = shown(basisfit, model, "stats") if b'"statistics"' in model else []
    return [float(row["value"] or "nan") for row in rows if row["statistic"] == name]


def settled_summary(spark: SparkContext, basisfit: Basisfit, args: argparse.Namespace) -> Summary:
    """A family's summary is one Newton step from the model, so this repeats from the new one."""
    total, model = summarize_all(spark, basisfit, args), basisfit.model
    if model is None or not statistic(basisfit, model, "dispersion"):
        return total
    before: list[float] = []
    last_change = math.inf
    for step in range(1, MOST_STEPS + 1):
        model = on_driver(basisfit, ["fit", "-", *shlex.split(args.fit), "--save-model=-"],
                          total.content)
        weights = [float(row["weight"]) for row in shown(basisfit, model, "weights")]
        changes = [abs(a - b) / (abs(a) + abs(b)) for a, b in zip(weights, before) if a != b]
        change = max(changes, default=0) if before else math.inf
        # What no longer shrinks is rounding error, or that of the search for a prior's scale.
        gain = max(statistic(basisfit, model, "optimality"))
        if change <= 1e-10 or (math.inf > change >= last_change and gain <= 1e-6):
            print(f"The weights settled after {step} steps.", file=sys.stderr)
            return total
        before, last_change = weights, change
        total = summarize_all(spark, replace(basisfit, model=model), args)
    raise Failure(f"the weights have not settled in {MOST_STEPS} steps; if some term separates the "
                  "outcomes, leave it out, or add --fit='--solver ridge --lambda 1'")


def parse(words: list[str]) -> tuple[argparse.Namespace, Basisfit]:
    parser = argparse.ArgumentParser(description=__doc__, usage=argparse.SUPPRESS,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("data", nargs="+", metavar="DATA", help="a file, folder or pattern that Spark can read")
    add("-o", "--output", required=True, metavar="FILE", help="the summary, on the driver")
    add("--like", metavar="MODEL", help="a model on the driver, for the columns and the basis")
    add("--fit", default="", metavar="FLAGS", help="of basisfit fit, for the steps of a family")
    add("--whole-files", action="store_true", help="never cut a file; each must fit in memory")
    add("--partitions", type=int, metavar="N", help="how many to ask Spark for, per DATA")
    add("--seed", type=int, default=1, metavar="N", help="for the folds (default: 1)")
    add("--program", default="basisfit", metavar="PATH", help="basisfit, on every machine")
    end = words.index("--") if "--" in words else len(words)
    args, flags = parser.parse_args(words[:end]), words[end + 1:]

    given = {flag.partition("=")[0] for flag in flags}
    for flag in given & {"-o", "--output", "--like", "--seed"}:
        parser.error(f"{flag} goes before the --")
    if not args.whole_files:
        # These speak of the ends of a file, which most parts do not have, or of its line ends.
        keeps_totals = re.search(r"--skip-footer[= ]0(?!\S)", " ".join(flags))
        for flag in given & {"--skip", "--encoding", *([] if keeps_totals else ["--skip-footer"])}:
            parser.error(f"{flag} needs --whole-files")
        # A file with another header must fail, rather than have ours skipped as a title in its
        # first part and misname the columns of the others.
        flags.append("--skip=0")
        if not given & {"--header", "--no-header"}:
            flags.append("--header")  # or a first row of numbers would count in every part
    if "--threads" not in given:
        flags.append("--threads=1")  # Spark runs a task per core
    output = Path(args.output).resolve()
    if args.output == "-" or output.is_dir() or not os.access(output.parent, os.W_OK):
        parser.error(f"-o: {args.output} is not a file that can be written")
    if any(output == Path(path).resolve() for path in [*args.data, args.like] if path):
        parser.error(f"-o: {args.output} is also an input")
    try:
        model = Path(args.like).read_bytes() if args.like else None
    except OSError as fault:
        parser.error(f"--like: {fault}")
    program = os.path.abspath(args.program) if os.sep in args.program else args.program
    return args, Basisfit(program, flags, model, args.seed)


def main() -> int:
    args, basisfit = parse(sys.argv[1:])
    try:
        basisfit.summarize("checking the flags", [])
        with SparkContext(appName="basisfit summarize") as spark:
            total = settled_summary(spark, basisfit, args)
    except Failure as failure:
        sys.exit(failure.args[0])
    except Exception as fault:
        found = Failure.PATTERN.search(str(fault))
        if not found:
            raise
        sys.exit(found[1])
    for text, count in sorted(total.messages.values()):
        print(text + (f"\n  (and the like in {count - 1} more)" if count > 1 else ""),
              file=sys.stderr)
    # merge verifies the checksum, and its file appears whole or not at all.
    save = [basisfit.program, "merge", "-", f"--output={args.output}"]
    return subprocess.run(save, input=total.content).returncode


if __name__ == "__main__":
    sys.exit(main())
