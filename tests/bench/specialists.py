"""Jobs for which there is a specialist package, and many targets against one."""

from collections.abc import Callable

from answers import Check, agreement, weights_by_term, weights_in
from jobs import STREAMING_MEGABYTES, Bench, Goal, Result, fit
from measure import HERE, PROGRAM, Measurement, column, output_of


def race(bench: Bench, job: str, *flags: str) -> list[Measurement]:
    path = bench.file(job)
    peer = ("Rscript", HERE / "peer_specialists.R", job, path)
    return bench.time(fit(path, *flags), peer)


def same_columns(ours: Measurement, theirs: Measurement) -> list[Check]:
    return [
        agreement(name, column(ours.output, name), column(theirs.output, name))
        for name in ("weight", "std_error")
    ]


def export(bench: Bench) -> Result:
    """fixest absorbs the categories, so only the other weights compare."""
    ours, rival = race(bench, "export")
    weights, theirs = (weights_by_term(m.output) for m in (ours, rival))
    same_terms = [weights[term] for term in theirs]
    check = agreement("fixest", same_terms, list(theirs.values()))
    goal = Goal(7, 10, STREAMING_MEGABYTES)
    return Result(ours, {"fixest": rival}, goal, [check])


def panel(bench: Bench) -> Result:
    flags = ("--absorb", "firm,year", "--cluster", "firm")
    ours, rival = race(bench, "panel", *flags)
    goal = Goal(6, 10, STREAMING_MEGABYTES)
    return Result(ours, {"fixest": rival}, goal, same_columns(ours, rival))


def stores(bench: Bench) -> Result:
    ours, rival = race(bench, "stores", "--by", "store")
    goal = Goal(6, 10, STREAMING_MEGABYTES)
    return Result(ours, {"data.table": rival}, goal, same_columns(ours, rival))


def additive(bench: Bench) -> Result:
    """The splines differ a little, and bam rounds its inputs."""
    flags = ("--basis", "smooth", "--print", "stats")
    ours, rival = race(bench, "additive", *flags)
    noise = ours.output.split("\nnoise_sd,")[1].split()[0]
    gap = abs(float(noise) / column(rival.output, "value")[0] - 1)
    goal = Goal(22, 30, STREAMING_MEGABYTES)
    return Result(ours, {"mgcv": rival}, goal, [Check("noise", gap, gap < 1e-3)])


def parts(bench: Bench) -> Result:
    flags = "--basis spline --solver group-lasso --cv 10 --print stats".split()
    ours, rival = race(bench, "parts", *flags)
    gap = float(ours.output.split("\noptimality,")[1].split()[0])
    check = Check("optimality", gap, gap <= 1e-9)
    return Result(ours, {"gglasso": rival}, Goal(10), [check])


def same_weights(ours: Measurement, theirs: Measurement) -> list[Check]:
    """The peers of the likelihoods stop at about six digits."""
    both = [column(one.output, "weight") for one in (ours, theirs)]
    return [agreement("weight", both[0][-len(both[1]):], both[1], 1e-6)]


def logistic(bench: Bench) -> Result:
    path = bench.file("logistic")
    peer = ("python", HERE / "peer_logistic.py", path)
    ours, rival = bench.time(fit(path, "--family", "binomial"), peer)
    goal = Goal(6, 12, STREAMING_MEGABYTES)
    return Result(ours, {"scikit-learn": rival}, goal, same_weights(ours, rival))


def screening(bench: Bench) -> Result:
    """The two draw other folds."""
    flags = "--family binomial --solver lasso --standardize --print stats"
    ours, rival = race(bench, "screening", *flags.split())
    loss = float(ours.output.split("\ncv_loss,")[1].split()[0])
    check = agreement("cv_loss", [loss], column(rival.output, "value"), 1e-3)
    return Result(ours, {"glmnet": rival}, Goal(4, 10), [check])


def claims(bench: Bench) -> Result:
    terms = "region + brand + age + x* + offset(log(years))"
    ours, rival = race(bench, "claims", "--family", "poisson", "--terms", terms)
    goal = Goal(6, 12, STREAMING_MEGABYTES)
    return Result(ours, {"fixest": rival}, goal, same_weights(ours, rival))


def spread(bench: Bench) -> Result:
    ours, rival = race(bench, "spread", "--quantile", "0.9")
    goal = Goal(5, 10, STREAMING_MEGABYTES)
    return Result(ours, {"quantreg": rival}, goal, same_weights(ours, rival))


def series(bench: Bench) -> Result:
    """A fit with lags and its forecast, against a plain fit of each group."""
    path, model = bench.file("series"), bench.scratch / "series.json"
    line = """"$0" fit "$1" --by id --time day --terms 'lag(y, 1:7)' --save-model "$2" >/dev/null
        "$0" predict "$2" --ahead 28"""
    both = ("bash", "-ec", line, PROGRAM, path, model)
    ours, plain = bench.time(both, fit(path, "--by", "id"))
    forecasts = column(ours.output, "prediction")
    first, second = forecasts[::28], forecasts[1::28]
    kept = sum(a * b for a, b in zip(first, second)) / sum(a * a for a in first)
    check = Check("decay", abs(kept - 0.8), abs(kept - 0.8) < 0.05)
    return Result(ours, {"a plain --by": plain}, Goal(1 / 4), [check])


def workers(bench: Bench) -> Result:
    flags = ("--absorb", "worker,firm,year", "--cluster", "firm")
    ours, rival = race(bench, "workers", *flags)
    return Result(ours, {"fixest": rival}, Goal(4, 10), same_weights(ours, rival))


def ratings(bench: Bench) -> Result:
    terms = "x1 + x2 + x3 + x4 + x5 + shrink(rater) + shrink(item)"
    ours, rival = race(bench, "ratings", "--terms", terms)
    theirs = weights_in(rival.output)
    check = agreement("lme4", weights_in(ours.output)[:len(theirs)], theirs, 1e-6)
    return Result(ours, {"lme4": rival}, Goal(1), [check])


def targets(bench: Bench) -> Result:
    path = bench.file("targets")
    ours, one = bench.time(
        fit(path, "-y", "t*"), fit(path, "-y", "t1", "-x", "x*")
    )
    last = weights_in(output_of(*fit(path, "-y", "t100", "-x", "x*")))
    check = agreement("alone", weights_in(ours.output)[-len(last):], last)
    return Result(ours, {"one target": one}, Goal(1 / 3), [check])


SPECIAL_JOBS: dict[str, Callable[[Bench], Result]] = {
    job.__name__: job
    for job in (export, panel, stores, additive, parts, targets)
    + (logistic, screening, claims, spread, series, workers, ratings)
}
