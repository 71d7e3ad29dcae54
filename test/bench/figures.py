#!/usr/bin/env python3
"""Renews the tables and charts of README.md and docs/performance.md from the benchmark's CSV.

With no arguments, fails unless they agree with the run that is kept in docs/figures.
"""

import argparse
import re
import sys
from pathlib import Path

import tables
from results import BadResults, Results

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "docs/figures"
PAGES = (ROOT / "README.md", ROOT / "docs/performance.md")
BLOCK = re.compile(r"<!-- figures: ([a-z ]+) -->\n.*?<!-- end -->", re.DOTALL)


def files_from(results: Results, card: str) -> dict[Path, str]:
    """Give the new text of every file that depends on the results."""
    blocks = tables.blocks(results, card)
    pages = {page: page.read_text(encoding="utf-8") for page in PAGES}
    if unmatched := blocks.keys() ^ {name for text in pages.values() for name in BLOCK.findall(text)}:
        sys.exit(f"figures.py: the pages' markers and the tables differ in {sorted(unmatched)}")

    def filled(block: re.Match[str]) -> str:
        return f"<!-- figures: {block[1]} -->\n\n{blocks[block[1]]}\n\n<!-- end -->"

    files = {page: BLOCK.sub(filled, text) for page, text in pages.items()}
    files |= {FOLDER / name: text for name, text in tables.charts(results).items()}
    return files | {FOLDER / "bench.csv": results.text(), FOLDER / "card.txt": card + "\n"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("card", nargs="?", help='what the benchmark ran on, such as "NVIDIA H200"')
    parser.add_argument("csv", nargs="*", type=Path, help="a later file's rows replace an earlier one's")
    arguments = parser.parse_args()
    if arguments.csv:
        for path, text in files_from(Results(arguments.csv), arguments.card).items():
            path.write_text(text, encoding="utf-8")
    elif arguments.card:
        parser.error("give the card's name, and then the CSV")
    else:
        files = files_from(Results([FOLDER / "bench.csv"]), (FOLDER / "card.txt").read_text(encoding="utf-8").strip())
        if stale := [path.name for path, text in files.items() if path.read_text(encoding="utf-8") != text]:
            sys.exit(f"figures.py: {', '.join(stale)} must be renewed from docs/figures/bench.csv; see --help")


if __name__ == "__main__":
    try:
        main()
    except (BadResults, OSError) as failure:
        sys.exit(f"figures.py: {failure}")
