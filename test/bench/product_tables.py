"""The tables of dense products."""

from collections.abc import Sequence
from statistics import median

from cases import BLAS_TYPES, BY_VECTOR, ODD, SHAPES
from cells import NOT_MEASURED, duration, figure, label, marked, microseconds, share_in_group, table
from charts import ratio
from results import Case, Results, peers_of


def behind_in_sweep(results: Results) -> list[Case]:
    """List the cases under 0.95 of cuBLAS's speed and over 2 µs behind it, the worst first."""
    ranked = sorted(((results.race(case), case) for case in results.cases("sweep")), key=lambda pair: pair[0].speedup)
    return [case for race, case in ranked if race.speedup < 0.95 and race.ms - race.peer_ms > 0.002]


def tensor(results: Results) -> str:
    def rates(group: str, job: str, contender: str) -> list[str]:
        cases = [Case(group, job, side) for side in ("4096", "8192")]
        return [figure(results.rate(case, contender)) if results.has(case, contender) else "" for case in cases]

    def row(name: str, job: str, contender: str = "automatic") -> list[str]:
        peers = results.peers(Case("tensor", job, "4096"))
        named = ", ".join(f"{peer} {figure(results.rate(at, peer))}" for at, peer in peers if results.has(at, peer))
        return [name, *rates("tensor", job, contender), *rates("for 80", job, contender), named]

    rows = [
        row("int32, full range", "int32"),
        row("int32 of 15 bits and a sign", "int32 of 15 bits"),
        row("int32 of 7 bits and a sign", "int32 of 7 bits"),
        row("int64, full range", "int64"),
        row("int32 into int64", "int32 into int64"),
        row("Modulo 2³¹ − 1", "modulo 2^31 - 1"),
        row("Modulo 2⁶¹ − 1", "modulo 2^61 - 1"),
        row("int8", "int8"),
        row("float", "float"),
        row("float, with a few elements of 10⁻³⁵", "float with tiny elements"),
        row("float, with a sharp softmax as `a`", "float with a sharp softmax"),
        row("half, under `custom`", "half", "custom"),
        row("bf16, under `custom`", "bf16", "custom"),
    ]
    head = ["Product", "4096", "8192", "Built for 80, 4096", "8192", "Peer, at 4096"]
    others = [
        [
            f"{case.job}, {case.shape.replace('x', '×')}".replace("2^32", "2³²").replace(" - ", " − "),
            duration(results.ms(case, "automatic")),
            figure(results.rate(case, "automatic")),
            figure(results.rate(case, "cuBLAS")) if results.has(case, "cuBLAS") else "",
        ]
        for case in sorted(results.cases("tensor"), key=lambda case: case.job)
        if case.shape not in ("4096", "8192") and results.has(case, "automatic")
    ]
    return table(head, rows) + "\n\n" + table(["Other shapes", "Time", "Top/s", "cuBLAS"], others)


def shapes(results: Results) -> str:
    rows = []
    for job in (*BLAS_TYPES, "int32", "int64"):
        cases = [Case("shapes", job, shape) for shape in SHAPES]
        rows.append([job, *(figure(results.rate(case, "automatic")) for case in cases)])
        if job in BLAS_TYPES:
            rows.append([f"{job}, cuBLAS", *(figure(results.rate(c, "cuBLAS")) if peers_of(c) else "" for c in cases)])
    return table(["", *map(label, SHAPES)], rows)


def sweep(results: Results) -> str:
    behind = behind_in_sweep(results)

    def row(job: str, cases: Sequence[Case]) -> list[str]:
        ratios = [results.race(case).speedup for case in cases]
        spread = (marked(pick(ratios)) for pick in (min, median, max))
        return [job, str(len(cases)), *spread, str(sum(case in behind for case in cases))]

    by_type = {job: [case for case in results.cases("sweep") if case.job == job] for job in BLAS_TYPES}
    rows = [row(job, cases) for job, cases in by_type.items() if cases]
    return table(["", "Shapes", "Worst", "Median", "Best", "Behind"], rows) if rows else NOT_MEASURED


def portable(results: Results) -> str:
    def row(name: str, job: str, contender: str = "portable") -> list[str]:
        cases = [Case("portable", job, shape) for shape in ("4096", "8192", ODD, "4096 At", "4096 Bt")]
        ceiling = figure(results.rate(Case("ceilings", job, "on chip"), "ceiling")) if contender == "portable" else ""
        return [name, *(figure(results.rate(case, contender)) for case in cases), ceiling]

    rows = [
        row("float", "float"),
        row("float, cuBLAS", "float", "cuBLAS"),
        row("int32", "int32"),
        row("int32 `min_plus`", "int32 min-plus"),
        row("float `min_plus`", "float min-plus"),
        row("The same as a `semiring{...}`", "float min-plus", "user's semiring"),
    ]
    return table(["", "4096", "8192", label(ODD), "4096, aᵀ", "4096, bᵀ", "Ceiling"], rows)


def textbook(results: Results) -> str:
    sides = ("16", "32", "64", "128", "160", "208", "288", "512", "1024")
    cases = [Case("textbook", "int32", side) for side in sides]
    return microseconds(results, ["Side", *sides], cases, {"Weft": "portable", "Textbook": "textbook"})


def by_vector(results: Results) -> str:
    rows = [
        [name, *(f"{100 * results.rate(case, who) / results.rate(case, 'copy'):.0f}" for case in BY_VECTOR)]
        for name, who in (("Weft", "portable"), ("cuBLAS", "cuBLAS"))
    ]
    return table(["", "Row-major", "Column-major"], rows)


def composed(results: Results) -> str:
    def cell(kind: str, shape: str) -> str:
        cases = (Case("composed", f"{kind} {job}", shape) for job in ("argmax", "top 10"))
        return "; ".join(ratio(results.ms(case, "Weft") / results.ms(case, "separate")) for case in cases)

    kinds = ("float", "double", "half", "int8", "int32")
    shapes = dict.fromkeys(case.shape for case in results.cases("composed"))
    rows = [[label(shape), *(cell(kind, shape) for kind in kinds)] for shape in shapes]
    return table(["m × n × k", *kinds], rows) if rows else NOT_MEASURED


def thin_products(results: Results) -> str:
    def cell(case: Case) -> str:
        blas = f" ({share_in_group(results, case, 'cuBLAS')})" if results.has(case, "cuBLAS") else ""
        return share_in_group(results, case) + blas

    def row(kind: str, form: str) -> list[str]:
        cases = (Case("awkward", f"{kind} product", form.format(n)) for n in sides)
        return [f"{kind}, {label(form).format('n')}", *map(cell, cases)]

    if not results.cases("awkward"):
        return NOT_MEASURED
    sides = ("2", "8", "16", "32")
    forms = ("262144x{}x1024", "16384x{}x16384", "{}x16384x16384")
    rows = [row(kind, form) for kind in ("float", "int32") for form in forms]
    return table(["n", *sides], [*rows, row("uint8 by uint32", "32768x{}x32768")])


def blocks(results: Results) -> dict[str, str]:
    return {
        "tensor": tensor(results),
        "shapes": shapes(results),
        "sweep": sweep(results),
        "portable": portable(results),
        "textbook": textbook(results),
        "vector": by_vector(results),
        "composed": composed(results),
        "thin products": thin_products(results),
    }
