"""Numbers and tables as Markdown."""

from collections.abc import Iterable, Sequence

from charts import ratio
from results import Case, Results

NOT_MEASURED = "The run behind this page did not measure these."


def figure(value: float) -> str:
    """Give about three digits."""
    return f"{value:,.{0 if value >= 99.95 else 1 if value >= 9.995 else 2 if value >= 0.9995 else 3}f}"


def duration(ms: float) -> str:
    return f"{figure(ms * 1e3)} µs" if ms < 0.1 else f"{figure(ms)} ms"


def label(shape: str) -> str:
    return {"16384": "2¹⁴", "1048576": "2²⁰", "67108864": "2²⁶"}.get(shape, shape.replace("x", "×"))


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)

    return "\n".join([line(head), "|---|" + "--:|" * (len(head) - 1), *map(line, rows)])


def marked(speedup: float) -> str:
    """Give a loss in bold."""
    return f"**{ratio(speedup)}**" if round(speedup, 2) < 1 else ratio(speedup)


def microseconds(results: Results, head: Sequence[str], cases: Sequence[Case], contenders: dict[str, str]) -> str:
    rows = [[name, *(figure(results.ms(case, who) * 1e3) for case in cases)] for name, who in contenders.items()]
    return table(head, rows)


def share_in_group(results: Results, case: Case, who: str = "Weft") -> str:
    """Give the percentage of the rate of the copy that the case's own group timed."""
    return f"{100 * results.rate(case, who) / results.rate(Case(case.group, 'copy', '2^28'), 'cudaMemcpy'):.0f}"
