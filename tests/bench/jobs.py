"""What is timed, against what, and the figures it has to reach."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from answers import (
    Check,
    Problem,
    agreement,
    no_worse,
    weights_in,
)
from measure import (
    HERE,
    PROGRAM,
    Command,
    Measurement,
    column,
    measure,
    output_of,
)
from workloads import DIABETES, data_file

LASSO = ("--solver", "lasso", "--standardize")
STREAMING_MEGABYTES = 256
MIDDLE_MEMORY = "4G"
MIDDLE_MEGABYTES = 4 * 2**30 / 1e6
BASES = {
    "poly": ("--basis", "poly", "--degree", "3"),
    "gaussian": ("--basis", "gaussian", "--count", "100"),
}
METHODS = {"ols": (), "lasso": LASSO, "ridge": ("--solver", "ridge")}


@dataclass(frozen=True)
class Bench:
    folder: Path
    scratch: Path
    scale: float
    budget: float

    def file(self, name: str) -> Path:
        return data_file(name, self.folder, self.scale)

    def time(self, *commands: Command) -> list[Measurement]:
        return measure(commands, self.budget)


def fit(*arguments: str | Path) -> Command:
    return (PROGRAM, "fit", *arguments)


@dataclass(frozen=True)
class Goal:
    """How many times as fast as the fastest rival; below 1, as slow."""

    must: float
    aim: float | None = None
    megabytes: float | None = None


@dataclass
class Result:
    ours: Measurement
    rivals: dict[str, Measurement]
    goal: Goal
    checks: list[Check] = field(default_factory=list)
    remark: str = ""

    @property
    def speedup(self) -> float:
        return min(r.seconds for r in self.rivals.values()) / self.ours.seconds

    @property
    def spread(self) -> tuple[float, float]:
        """The least and greatest ratio of single runs."""
        rival = min(self.rivals.values(), key=lambda r: r.seconds)
        return (
            rival.fastest / self.ours.slowest,
            rival.slowest / self.ours.fastest,
        )


@dataclass(frozen=True)
class Peer:
    name: str
    command: Command
    convention: str


R = Peer("R", ("Rscript", HERE / "peer.R"), "glmnet")
PYTHON = Peer("Python", ("python", HERE / "peer.py"), "sklearn")
NUMPY = Peer("NumPy", ("python", HERE / "peer_numpy.py"), "sum")


@dataclass(frozen=True)
class Race:
    """The same fit by basisfit and by the peers."""

    data: str
    method: str
    goal: Goal
    basis: str = "linear"
    peers: tuple[Peer, ...] = (R, PYTHON)
    flags: tuple[str, ...] = ()
    slack: float = 0.05

    def __call__(self, bench: Bench) -> Result:
        path = bench.file(self.data)
        basis = BASES.get(self.basis, ())
        job = fit(path, *basis, *METHODS[self.method], *self.flags)
        task = (self.method, self.basis, path)
        jobs = [(*peer.command, *task) for peer in self.peers]
        timed, *others = bench.time(job, *jobs)
        rivals = {peer.name: other for peer, other in zip(self.peers, others)}
        result = Result(timed, rivals, self.goal)

        ours = weights_in(result.ours.output)
        if self.method == "ols":
            for name, rival in result.rivals.items():
                theirs = weights_in(rival.output)
                result.checks.append(agreement(name, ours, theirs))
            return result
        problem = Problem(path, self.basis)
        result.checks.append(problem.optimality(ours, self.method == "lasso"))
        for peer in self.peers:
            answer = result.rivals[peer.name].output
            result.checks.append(self.refit(job, problem, peer, answer))
        return result

    def refit(
        self, job: Command, problem: Problem, peer: Peer, answer: str
    ) -> Check:
        """Compares objectives at the lambda that the peer chose."""
        chosen = column(answer, "lambda")[0]
        flags = ("--convention", peer.convention, "--lambda", repr(chosen))
        ours, theirs = (
            problem.objective(
                weights_in(table), self.method, peer.convention, chosen
            )
            for table in (output_of(*job, *flags), answer)
        )
        return no_worse(peer.name, ours, theirs, self.slack)


def against_reading(bench: Bench) -> Result:
    path = bench.file("tall")
    read = "import polars, sys; polars.read_csv(sys.argv[1])"
    ours, rival = bench.time(fit(path), ("python", "-c", read, path))
    return Result(ours, {"polars' read_csv": rival}, Goal(1))


def predict(bench: Bench) -> Result:
    path, model = bench.file("tall"), bench.scratch / "model.json"
    fitted = output_of(*fit(path, "--save-model", model))
    job: Command = (PROGRAM, "predict", model, path, "--keep", "none")
    ours, rival = bench.time(job, fit(path))
    expected = Problem(path, "linear").predictions(weights_in(fitted))
    check = agreement("numpy", column(ours.output, "prediction"), expected)
    return Result(ours, {"the fit": rival}, Goal(1 / 1.5), [check])


def pipe(bench: Bench) -> Result:
    """Ten copies of the rows of `tall`, against one."""
    copies = 'head -n1 "$1"; for _ in $(seq "$2"); do tail -n+2 "$1"; done'
    shell = ("bash", "-o", "pipefail", "-c", f'({copies}) | "$0" fit', PROGRAM)
    path = bench.file("tall")
    ten, one = bench.time((*shell, path, "10"), (*shell, path, "1"))
    check = agreement("weights", *(weights_in(m.output) for m in (ten, one)))
    goal = Goal(1 / 12, megabytes=STREAMING_MEGABYTES)
    return Result(ten, {"a tenth of the rows": one}, goal, [check])


def threads(bench: Bench) -> Result:
    """Two separate processes show how much a second core can add here."""
    double, single = (fit(bench.file("tall"), "--threads", n) for n in "21")
    together = ("bash", "-ec", '"$@" & "$@"; wait $!', "bash", *single)
    two, one, pair = bench.time(double, single, together)
    check = Check("same bytes", None, two.output == one.output)
    # Amdahl's law: two = serial * one + (1 - serial) * ideal.
    ideal = pair.seconds / 2
    serial = min(max((two.seconds - ideal) / (one.seconds - ideal), 0), 1)
    remark = (
        f"Two separate processes gain {one.seconds / ideal:.2f}×. Beside that,"
        f" the serial share of `tall` is {serial:.0%}, which allows"
        f" {1 / (serial + (1 - serial) / 16):.1f}× on 16 cores."
    )
    return Result(two, {"one thread": one}, Goal(1.7), [check], remark)


def elastic_net(bench: Bench) -> Result:
    path = bench.file("wide")
    job = fit(path, "--solver", "elastic-net", "--standardize")
    ours, lasso = bench.time(job, fit(path, *LASSO))
    check = Problem(path, "linear").optimality(weights_in(ours.output), True)
    goal = Goal(1 / 4, megabytes=1000)
    return Result(ours, {"the lasso": lasso}, goal, [check])


def from_summary(bench: Bench) -> Result:
    path, summary = bench.file("tall"), bench.scratch / "tall.summary"
    output_of(PROGRAM, "summarize", path, "-o", summary)
    flags = ("--solver", "lasso", "--lambda", str(1000 * bench.scale))
    ours, rival = bench.time(fit(summary, *flags), fit(DIABETES))
    from_rows = weights_in(output_of(*fit(path, *flags)))
    check = agreement("rows", weights_in(ours.output), from_rows)
    return Result(ours, {"diabetes": rival}, Goal(1 / 2), [check])


def middle_ground(data: str, basis: str, must: float, aim: float) -> Race:
    goal = Goal(must, aim, MIDDLE_MEGABYTES)
    return Race(data, "lasso", goal, basis, (R,), ("--memory", MIDDLE_MEMORY))


PLAIN_JOBS: dict[str, Callable[[Bench], Result]] = {
    "tall": Race(
        "tall",
        "ols",
        Goal(7, 10, STREAMING_MEGABYTES),
        peers=(R, PYTHON, NUMPY),
    ),
    "tall-lasso": Race("tall", "lasso", Goal(30, 50, STREAMING_MEGABYTES)),
    # LassoCV reaches its iteration limit here, 14% above the minimum.
    "poly": Race(
        "poly", "lasso", Goal(90, 200, STREAMING_MEGABYTES), "poly", slack=0.25
    ),
    "wide": Race("wide", "lasso", Goal(12, 25, 300)),
    "curve": Race(
        "curve", "ridge", Goal(450, 1000, STREAMING_MEGABYTES), "gaussian"
    ),
    "diabetes": Race("diabetes", "ols", Goal(30, 100)),
    "reading": against_reading,
    "predict": predict,
    "pipe": pipe,
    "threads": threads,
    "square": middle_ground("square", "linear", 3, 5),
    "levels": middle_ground("levels", "levels", 20, 50),
    "elastic-net": elastic_net,
    "summary": from_summary,
}
