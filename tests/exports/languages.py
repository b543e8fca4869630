"""Runs exported code on some rows, which are dicts of the inputs in order.

A cell is a float, a datetime, text or None. No prediction is NaN.
"""
import math
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path


def output_of(*command, **options):
    ran = subprocess.run(command, capture_output=True, text=True, **options)
    if ran.returncode != 0:
        raise RuntimeError(f"{command[0]}: {ran.stderr[:1500]}")
    return ran.stdout


def arguments(row, missing):
    """As C and gnuplot take them. The offsets of dates come last."""

    def one(cell):
        if isinstance(cell, datetime):
            cell = cell.replace(tzinfo=cell.tzinfo or timezone.utc)
            return repr(cell.timestamp() / 86400)
        if isinstance(cell, str):
            return '"' + "".join(f"\\{b:03o}" for b in cell.encode()) + '"'
        return missing if cell is None else repr(cell)

    offsets = [
        cell.utcoffset().total_seconds() / 3600
        for cell in row.values()
        if isinstance(cell, datetime) and cell.tzinfo
    ]
    return [one(cell) for cell in [*row.values(), *offsets]]


def in_c(code, rows):
    calls = "".join(
        f'printf("%.17g\\n", predict({", ".join(cells)}));\n'
        for cells in (arguments(row, "NAN") for row in rows)
    )
    source = f"{code}#include <stdio.h>\nint main(void) {{\n{calls}}}\n"
    flags = "-std=c99 -Wall -Wextra -Werror -xc - -lm".split()
    output_of("gcc", *flags, "-o", "predict", input=source)
    return [float(line) for line in output_of("./predict").split()]


def in_python(code, rows):
    names = {}
    exec(code, names)
    return [names["predict"](row) for row in rows]


def in_gnuplot(code, rows):
    assert max(map(len, code.splitlines())) < 2000  # gnuplot 6 reads no more.
    variables = re.findall(r"set the variable (x(\d+)_\w+) first", code)
    calls = ""
    for cells in (arguments(row, "NaN") for row in rows):
        for name, place in variables:
            calls += f"{name} = {cells[int(place) - 1]}\n"
        calls += f'print sprintf("%.17g", predict({", ".join(cells[:12])}))\n'
    Path("model.gp").write_text(f"{code}set print '-'\n{calls}")
    return [float(line) for line in output_of("gnuplot", "model.gp").split()]


def query(code, rows):
    def literal(cell):
        if cell is None:
            return "NULL"
        if isinstance(cell, bool):
            return str(cell)
        if isinstance(cell, float):
            return f"CAST({cell} AS DOUBLE PRECISION)"
        return "'" + str(cell).replace("'", "''") + "'"

    names = ", ".join('"' + name.replace('"', '""') + '"' for name in rows[0])
    values = ", ".join(
        "(" + ", ".join(map(literal, row.values())) + ")" for row in rows
    )
    return f"WITH t({names}) AS (VALUES {values}) SELECT {code} FROM t;"


def in_sqlite(code, rows):
    found = sqlite3.connect(":memory:").execute(query(code, rows))
    return [math.nan if value is None else value for (value,) in found]


@contextmanager
def postgresql():
    """Starts a server of its own, which listens only in a scratch folder."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to be root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *words, **options):
            return output_of(
                programs / program, *words, user=user, cwd=folder, **options
            )

        def in_postgresql(code, rows):
            flags = "-XAt -v ON_ERROR_STOP=1 -P null=nan -d postgres".split()
            text = run("psql", *flags, "-h", folder, input=query(code, rows))
            return [float(line) for line in text.split()]

        run("initdb", "--no-sync", "--no-locale", "-E", "UTF8", "-D", "db")
        listen = f"-h '' -k {folder}"
        run("pg_ctl", "-D", "db", "-l", "log", "-o", listen, "start")
        try:
            yield in_postgresql
        finally:
            run("pg_ctl", "-D", "db", "-m", "immediate", "stop")
