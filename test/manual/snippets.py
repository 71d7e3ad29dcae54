"""Turns each ```cpp block of some Markdown pages into a test case, whose errors point at the page.

Usage: snippets.py OUTPUT PAGE...

A comment that begins with numbers states a result, which is checked: that of the variables which its line declares, or
of the one that it names, as in `// m: 1 2, 3 4`. It may end in the type, as in `// 0.75, a float`.
If a table's first column is headed `Weft`, its cells are expressions, and are added to the block before it.
A block may use `stream` without declaring it.
"""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

NUMBER = r"-?\d+(?:\.\d+)?"
RESULT = re.compile(rf"; +// (?:(\w+): )?({NUMBER}(?:(?:,| and)? {NUMBER})*)(?:, an? (\w+)|, [a-z].*)?$")
DECLARATION = re.compile(r"(?!namespace |using )[\w:<>, ]+ (?:(\w+)|\[([\w, ]+)\]) = ")
DEFINITION = re.compile(r"struct |template |(?!for |if |while )\w[^=]*\) \{$")

# If a block has the word, it needs Weft's header, and is left out where the other library is not installed.
OPTIONAL = {
    "span": ("mdspan", "1"),
    "Eigen::": ("eigen", "__has_include(<Eigen/Core>)"),
    "dlpack": ("dlpack", "__has_include(<dlpack/dlpack.h>) || __has_include(<ATen/dlpack.h>)"),
}


@dataclass
class Snippet:
    """A block's lines, by where they go in the test."""

    name: str
    includes: list[str] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)

    def source(self) -> str:
        words = "\n".join(self.definitions + self.statements)
        needs = [need for word, need in OPTIONAL.items() if word in re.sub(r"(?m)^#line.*", "", words)]
        return "\n".join([
            "#if " + " && ".join(["1", *(f"({condition})" for _, condition in needs)]),
            *(f"#include <weft/interop/{header}.hpp>" for header, _ in needs),
            *self.includes,
            f"namespace in_{self.name} {{",
            *self.definitions,
            f"BOOST_AUTO_TEST_CASE({self.name}) {{",
            "[[maybe_unused]] const weft::stream_t stream = nullptr;",
            *self.statements,
            "}\n}\n#endif\n",
        ])


def checks_of(line: str, place: str) -> str:
    """Give the code that follows a statement."""
    declared = DECLARATION.match(line)
    names = (declared[1] or declared[2]) if declared else ""
    result = RESULT.search(line)
    if not result:
        return "".join(f"static_cast<void>({name});" for name in re.findall(r"\w+", names))
    names = result[1] or names
    if not names:
        sys.exit(f"{place}: this result must name its variable, as in `// m: {result[2]}`")
    of_type = f"static_assert(std::is_same_v<decltype({names}), {result[3]}>);" if result[3] else ""
    return f'{of_type} BOOST_CHECK_EQUAL(manual::shown({names}), "{result[2]}");'


def snippets_of(page: Path) -> list[Snippet]:
    found: list[Snippet] = []
    in_block = in_definition = in_table = False
    for number, line in enumerate(page.read_text(encoding="utf-8").splitlines(), 1):
        here = f'#line {number} "{page}"\n'
        if line.startswith("```"):
            in_block = line in ("```cpp", "```c++", "```cuda")
            if in_block:
                found.append(Snippet(re.sub(r"\W", "_", f"{page.stem}_{number}")))
        elif not in_block:
            if in_table and (cell := re.match(r"\| `(.+?)` \|", line)):
                found[-1].statements.append(here + "static_cast<void>({});".format(cell[1].replace("\\|", "|")))
            in_table = line.startswith("| Weft |") or (in_table and line.startswith("|"))
        elif line.startswith("WEFT_FUNCTOR("):
            found[-1].definitions.append(here + line)
        elif line.startswith("#include"):
            found[-1].includes.append(here + line)
        elif in_definition or DEFINITION.match(line):
            found[-1].definitions.append(here + line)
            in_definition = not (line.startswith("}") or (line.startswith("struct") and line.endswith("};")))
        else:
            found[-1].statements.append(here + line)
            if checks := checks_of(line, f"{page}:{number}"):
                found[-1].statements.append(here + checks)
    return found


def main(output: str, *pages: str) -> None:
    sources = [snippet.source() for page in pages for snippet in snippets_of(Path(page))]
    Path(output).write_text("".join(['#include "shown.hpp"\n', *sources]), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
