"""The tables of data that does not start on one card."""

from cells import NOT_MEASURED, duration, figure, table
from results import Case, Results

TRANSFERS = {
    "`to_device` of 1 GiB, pageable, into memory that exists": ("to_device", "1 GiB", "Weft", "link"),
    "`to_device`, returning": ("to_device", "1 GiB", "Weft returning", "cudaMemcpy"),
    "`to_host` of 1 GiB, pageable, into memory that exists": ("to_host", "1 GiB", "Weft", "link"),
    "`to_host`, returning": ("to_host", "1 GiB", "Weft returning", "cudaMemcpy"),
    "`load` of 4 GiB": ("load", "4 GiB", "Weft", "NumPy"),
    "`save` of 4 GiB": ("save", "4 GiB", "Weft", "NumPy"),
    "The same": ("save", "4 GiB", "Weft", "NumPy synced"),
    "Row sums of 8 GiB in page-locked chunks": ("row sums in chunks", "8 GiB", "Weft", "link"),
    "10 nearest for 10⁵ queries in those, with 2 GiB free": ("10 nearest", "100000 in 8 GiB", "Weft", "on the card"),
}
YARDSTICKS = {"link": "The link", "cudaMemcpy": "Pageable `cudaMemcpy`", "on the card": "All on the card"}


def transfers(results: Results) -> str:
    def row(name: str, job: str, shape: str, ours: str, theirs: str) -> list[str]:
        case = Case("transfers", job, shape)
        ms, other_ms = results.ms(case, ours), results.ms(case, theirs)
        other = f"{YARDSTICKS.get(theirs, theirs)} {duration(other_ms)}"
        return [name, duration(ms), other, f"{100 * other_ms / ms:.0f}%"]

    if not results.cases("transfers"):
        return NOT_MEASURED
    link = figure(results.rate(Case("transfers", "to_device", "1 GiB"), "link"))
    rows = [row(name, *race) for name, race in TRANSFERS.items()]
    return table(["Job", "Weft", "Beside", "Speed"], rows) + f"\n\nThe link carries {link} GB/s to the card."


def one_rank(results: Results) -> str:
    def row(case: Case) -> list[str]:
        ms, plain = results.ms(case, "Weft"), results.ms(case, "plain")
        return [case.job.capitalize(), duration(ms), duration(plain), f"{100 * plain / ms:.0f}%"]

    rows = [row(case) for case in results.cases("ranks")]
    return table(["Job", "One rank", "Plain call", "Speed"], rows) if rows else NOT_MEASURED


def blocks(results: Results) -> dict[str, str]:
    return {"transfers": transfers(results), "one rank": one_rank(results)}
