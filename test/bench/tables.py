"""What the manual's tables and charts show of the benchmark's results."""

from collections.abc import Callable, Iterable, Sequence

import product_tables
import transfer_tables
from cases import (
    BATCH_SIDES,
    BATCH_TYPES,
    BLAS_TYPES,
    BY_VECTOR,
    ELEMENTWISE,
    EVEN_WIDTHS,
    FLOAT_PRODUCTS,
    JOBS,
    KEYED,
    LINE_JOBS,
    REDUCTIONS,
    ROW_SUMS,
    SEARCH_TYPES,
    SEGMENTS,
    SHAPES,
    SMALL_CALLS,
    SPARSE,
    STEPS,
    STREAMING,
    VECTOR_SCAN,
    WIDTHS,
)
from cells import NOT_MEASURED, duration, figure, label, marked, microseconds, share_in_group, table
from charts import ratio, span, speedups
from results import OPTIONAL_PEERS, OURS, Case, Results, peers_of


def races(results: Results, first: str, cases: dict[str, Case]) -> str:
    rows = [(name, results.race(case)) for name, case in cases.items()]
    cells = [[name, duration(r.ms), f"{r.peer} {duration(r.peer_ms)}", marked(r.speedup)] for name, r in rows]
    return table([first, "Weft", "Best peer", "Speed-up"], cells)


def raced(group: str, job: str, shapes: Iterable[str]) -> list[Case]:
    """List the cases of a job that have a peer."""
    return [case for shape in shapes if peers_of(case := Case(group, job, shape))]


def swept(case: Case) -> str:
    shape = label(case.shape).replace(" At", ", aᵀ").replace(" Bt", ", bᵀ")
    return f"{case.job} product, {shape.replace(' padding', ', padding').replace(' offset', ', offset')}"


def slowest_first(results: Results) -> dict[str, Case]:
    """Name every case that has a peer, in order of speed-up."""
    cases = {f"{c.job} product, {label(c.shape)}": c for job in BLAS_TYPES for c in raced("shapes", job, SHAPES)}
    cases |= {f"float times vector, {c.shape}": c for c in BY_VECTOR}
    for job in LINE_JOBS:
        cases |= {f"{job.capitalize()}, {label(c.shape)} columns": c for c in raced("lines", job, WIDTHS)}
    cases |= {f"{c.job.capitalize()} of 1,000 floats": c for c in SMALL_CALLS}
    cases |= {
        f"{c.job} batches of side {c.shape}": c for job in BATCH_TYPES for c in raced("batches", job, BATCH_SIDES)
    }
    cases |= {name: case for name, case in FLOAT_PRODUCTS.items() if results.race(case).peer != "cuBLAS"}
    cases |= {swept(case): case for case in product_tables.behind_in_sweep(results)[:5]}
    cases |= VECTOR_SCAN | JOBS | STEPS | KEYED | SEGMENTS | SPARSE
    return dict(sorted(cases.items(), key=lambda item: results.race(item[1]).speedup))


def headline(results: Results, card: str) -> str:
    worst_name, worst = next(iter(slowest_first(results).items()))
    cases = {
        "int32 product, 4096³, exact": Case("tensor", "int32", "4096"),
        "float product, 4096³, as accurate as SGEMM": Case("tensor", "float", "4096"),
        **ROW_SUMS,
        **dict(list(JOBS.items())[1:4]),
        f"The worst case measured: {worst_name[0].lower()}{worst_name[1:]}": worst,
    }
    return races(results, f"On an {card}", cases)


def losses(results: Results) -> str:
    cases = {name: case for name, case in slowest_first(results).items() if results.race(case).speedup < 0.95}
    return races(results, "Case", cases) if cases else "There is none."


def errors(results: Results) -> str:
    def cell(case: Case, name: str) -> str:
        timed = OURS.get(case.group, name) if name == "Weft" else name
        error = results.error(case, name)
        if error is None or not results.has(case, timed):
            return ""
        text = f"{100 * error:.2g}%" if "nearest" in case.job else f"{error:.1e}".replace("e-0", "e-")
        return f"{duration(results.ms(case, timed))}; {text}"

    cases = FLOAT_PRODUCTS | ROW_SUMS | JOBS
    everyone = ("Weft", "cuBLAS", "PyTorch", *OPTIONAL_PEERS)
    names = [name for name in everyone if any(cell(case, name) for case in cases.values())]
    rows = [[job, *(cell(case, name) for name in names)] for job, case in cases.items()]
    return table(["Job", *names], rows) if names else NOT_MEASURED


def small_calls(results: Results) -> str:
    head = ["", *(case.job.capitalize() for case in SMALL_CALLS)]
    return microseconds(results, head, SMALL_CALLS, {"Weft": "Weft", "Thrust": "Thrust"})


def queued_calls(results: Results) -> str:
    case = Case("lines", "1000 queued transforms", "1000 elements")  # So its milliseconds are each call's microseconds.
    default, other = (figure(results.ms(case, who)) for who in ("Weft", "on a stream"))
    return f"With no wait, a transform takes {default} µs on the default stream, and {other} µs on another."


def copy_rate(results: Results) -> float:
    return results.rate(Case("lines", "copy", "1 GiB"), "cudaMemcpy")


def share_of_copy(results: Results, case: Case) -> int:
    return round(100 * results.rate(case, "Weft") / copy_rate(results))


def by_width(jobs: Iterable[str], widths: Sequence[str], cell: Callable[[Case], str]) -> str:
    rows = [[job.capitalize(), *(cell(Case("lines", job, width)) for width in widths)] for job in jobs]
    return table(["Columns", *map(label, widths)], rows)


def line_peers(results: Results) -> str:
    return by_width(LINE_JOBS, EVEN_WIDTHS, lambda case: marked(results.race(case).speedup) if peers_of(case) else "")


def other_types(results: Results) -> str:
    def cell(kind: str, jobs: Iterable[str], widths: Sequence[str]) -> str:
        shares = [share_of_copy(results, Case("lines", f"{kind} {job}", width)) for job in jobs for width in widths]
        return span([str(share) for share in sorted(shares)])

    columns = [REDUCTIONS, *([job] for job in ELEMENTWISE)]
    rows = [
        [kind + note, *(cell(kind, jobs, widths) for jobs in columns)]
        for kind in ("uint8", "half", "double")
        for note, widths in (("", EVEN_WIDTHS), (", 1001 columns", ["1001"]))
    ]
    return table(["", "Reductions", *(job.capitalize() for job in ELEMENTWISE)], rows)


def paths(results: Results) -> str:
    def row(kind: str, nodes: int) -> list[str]:
        case = Case("paths", f"{kind} shortest paths", str(nodes))
        rates = (figure(results.rate(case, who)) for who in ("closure", "one product"))
        return [f"{kind}, {nodes:,} nodes", duration(results.ms(case, "closure")), *rates]

    rows = [*(row("int32", nodes) for nodes in (1024, 3214, 4096, 8192)), row("float", 8192)]
    return table(["Shortest paths", "`closure`", "Its Top/s", "One `min_plus` product's"], rows)


def steps(results: Results, cases: dict[str, Case]) -> str:
    def row(name: str, case: Case) -> list[str]:
        race, share = results.race(case), share_in_group(results, case)
        return [name, duration(race.ms), share, f"{race.peer} {duration(race.peer_ms)}", marked(race.speedup)]

    return table(["Step", "Weft", "% of copy rate", "Best peer", "Speed-up"], [row(*step) for step in cases.items()])


def k_means(results: Results) -> str:
    time = duration(results.ms(Case("groups", "round of k-means", "1024"), "Weft"))
    return f"A whole round of k-means, on 2²⁰ points of 64 dimensions and 1,024 centres, takes {time}."


def sparse_paths(results: Results) -> str:
    ratios = sorted(results.ms(case, "Weft min_plus") / results.ms(case, "Weft") for case in SPARSE.values())
    return f"Over `min_plus` these take {span([ratio(x) for x in ratios])} times as long."


def batches(results: Results) -> str:
    def cell(case: Case) -> str:
        return f"{share_in_group(results, case)}; {marked(results.race(case).speedup)}"

    rows = [[side, *(cell(Case("batches", kind, side)) for kind in BATCH_TYPES)] for side in BATCH_SIDES]
    return table(["Side", *BATCH_TYPES], rows)


def search(results: Results) -> str:
    def cell(case: Case) -> str:
        measures = ("squared_l2", "dot", "cosine")
        if int(case.shape.split("x")[0]) > 8:
            return "; ".join(figure(results.ms(case, by)) for by in measures)
        return "; ".join(f"{share_in_group(results, case, by)}%" for by in measures)

    shapes = [case.shape for case in results.cases("search") if case.job == "float"]
    rows = [[label(shape), *(cell(Case("search", kind, shape)) for kind in SEARCH_TYPES)] for shape in shapes]
    return table(["Queries × points × dimensions", *SEARCH_TYPES], rows) if rows else NOT_MEASURED


def hard_searches(results: Results) -> str:
    def row(case: Case) -> list[str]:
        ours, direct = (results.ms(case, who) for who in ("Weft", "portable"))
        return [case.job.capitalize(), duration(ours), duration(direct), ratio(ours / direct)]

    rows = [row(case) for case in results.cases("search") if results.has(case, "portable")]
    return table(["Data", "Weft", "`custom.portable()`", "Ratio"], rows) if rows else NOT_MEASURED


def regression(results: Results) -> str:
    case = Case("programs", "200 steps of a regression", "1797x64x10")
    returned, given = (duration(results.ms(case, who)) for who in ("results returned", "outputs given"))
    return f"200 steps of a regression on 1797×64 take {returned} returning results, and {given} with outputs given."


def awkward_lines(results: Results) -> str:
    rows = [
        [f"{c.job.capitalize()}, {label(c.shape)}", duration(results.ms(c, "Weft")), share_in_group(results, c)]
        for c in results.cases("awkward")
        if c.job != "copy" and not c.job.endswith("product")
    ]
    return table(["Job", "Weft", "% of copy rate"], rows) if rows else NOT_MEASURED


def blocks(results: Results, card: str) -> dict[str, str]:
    """Give the text for each marker in the pages."""
    return {
        "headline": headline(results, card),
        "card": f"Measured on the {card}, where a copy runs at {figure(copy_rate(results))} GB/s.",
        "losses": losses(results),
        "errors": errors(results),
        "line peers": line_peers(results),
        "line rates": by_width(STREAMING, WIDTHS, lambda case: str(share_of_copy(results, case))),
        "other types": other_types(results),
        "vector scan": races(results, "Job", VECTOR_SCAN),
        "small calls": small_calls(results),
        "queued calls": queued_calls(results),
        "jobs": races(results, "Job", JOBS),
        "search": search(results),
        "hard searches": hard_searches(results),
        "awkward lines": awkward_lines(results),
        "paths": paths(results),
        "steps": steps(results, STEPS),
        "groups": steps(results, KEYED),
        "k means": k_means(results),
        "segments": steps(results, SEGMENTS),
        "sparse": steps(results, SPARSE),
        "sparse paths": sparse_paths(results),
        "batches": batches(results),
        "regression": regression(results),
        **product_tables.blocks(results),
        **transfer_tables.blocks(results),
    }


def charts(results: Results) -> dict[str, str]:
    """Give the text of each SVG file."""

    def of(cases: Iterable[Case]) -> list[float]:
        return [results.race(case).speedup for case in cases]

    products = {f"{job} product": of(raced("shapes", job, SHAPES)) for job in BLAS_TYPES}
    lines = {job.capitalize(): of(raced("lines", job, EVEN_WIDTHS)) for job in LINE_JOBS}
    overview = {
        "int32 and int64 products": of(Case("tensor", job, "4096") for job in ("int32", "int64")),
        "float product": of(
            case._replace(group="tensor") if case.shape in ("4096", "8192") else case
            for case in raced("shapes", "float", SHAPES)
        ),
        "half product": products["half product"],
        **{job: lines[job] for job in ("Row sum", "Column sum", "Transpose", "Row softmax", "Row sort", "Row top-k")},
        "Nearest neighbours, density": of(JOBS.values()),
    }
    return {
        "overview.svg": speedups("Speed-up over the best peer, with a dot for each shape measured", overview),
        "products.svg": speedups("Speed-up over cuBLAS, with a dot for each shape", products),
        "lines.svg": speedups("Speed-up over the best peer, with a dot for each width", lines),
    }
