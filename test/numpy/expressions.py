"""Draws seeded random expressions, each in C++ and in NumPy, and writes the C++ ones as a test program.

Usage: expressions.py OUTPUT

They read the r x c matrices `a`, `b` (float) and `p`, `q` (int), the vectors `u` (c floats) and `v` (r floats), and the
small matrix `w`. Every step but the last is exact on those, so a rounding never decides a comparison.
"""

import random
import re
import sys
from pathlib import Path
from typing import NamedTuple

SEED = 1
POLICIES = ("weft::automatic", "weft::custom", "weft::library")


class Form(NamedTuple):
    """One step in both languages. R, I and M are real, integer and mask operands; a digit tells two apart."""

    cpp: str
    numpy: str


def alike(*texts: str) -> list[Form]:
    return [Form(text, text) for text in texts]


def moves(x: str) -> list[Form]:
    """List the views that keep the type and shape of `x`."""
    return [
        Form(f"views::shift({x}, 2, -1, wrap)", f"np.roll({x}, (-2, 1), (0, 1))"),
        Form(f"views::shift({x}, -1, 3, nearest)", f"ndimage_shift({x}, -1, 3, mode='nearest')"),
        Form(f"views::shift({x}, 1, 0, 1)", f"ndimage_shift({x}, 1, 0, cval=1)"),
        Form(f"views::slice({x}, {{r - 1, -1, -1}}, all)", f"({x})[::-1]"),
        Form(f"views::slice(views::hstack({x}, {x}2), all, {{0, 2 * c, 2}})", f"np.hstack([{x}, {x}2])[:, ::2]"),
        Form(
            f"views::slice(views::vstack({x}, {x}2), {{r / 2, r / 2 + r}}, all)", f"np.vstack([{x}, {x}2])[r // 2:][:r]"
        ),
        Form(f"views::take(rows({x}), abs(p) % c)", f"np.take_along_axis({x}, abs(p) % c, 1)"),
        Form(f"views::take(cols({x}), abs(q) % r)", f"np.take_along_axis({x}, abs(q) % r, 0)"),
    ]


LEAVES = {"R": alike("a", "b"), "I": alike("p", "q"), "M": alike("(a > 0)", "(p < q)")}
STEPS = {
    "R": [
        *alike("(R + R2)", "(R * R2)", "(2 - R)", "abs(R)", "floor(R)", "ceil(R)", "where(M, R, R2)", "where(M, 0, R)"),
        Form("round(R)", "round_away(R)"),
        Form("clamp(R, -1, R2)", "np.clip(R, -1, R2)"),
        Form("(R - as_row(u))", "(R - u)"),
        Form("(R * as_col(views::reverse(v) + 1))", "(R * (v[::-1] + 1)[:, None])"),
        Form("views::cast<float>(I)", "(I).astype('f4')"),
        Form("views::gather(u, abs(I) % c)", "u[abs(I) % c]"),
        *moves("R"),
    ],
    "I": [
        *alike("(I - I2)", "(I & I2)", "(I | 3)", "(I ^ I2)", "(~I)", "(I << (I2 & 3))", "(I >> 1)", "where(M, I, -7)"),
        Form("(I % I2)", "np.fmod(I, I2)"),
        Form("(I / I2)", "divide(I, I2)"),
        Form("views::cast<int>(M)", "(M).astype('i4')"),
        *moves("I"),
    ],
    "M": [
        *alike("(R < R2)", "(R <= 0.5)", "(I > R)", "(1 >= I)", "(R == R2)", "(I != I2)", "isnan(R)", "isinf(R)"),
        Form("(M && M2)", "(M & M2)"),
        Form("(M || M2)", "(M | M2)"),
        Form("(!M)", "(~M)"),
    ],
}

# P stands for the policy. Each of these ends one expression.
RESULTS = [
    *(Form(f"stored(P, {f}(R))", f"{f}(R)") for f in "sqrt exp expm1 log log1p sin cos tanh erf".split()),
    *(Form(f"stored(P, {f}(R, R2))", f"{f}(R, R2)") for f in ("pow", "atan2")),
    Form("stored(P, views::slice(R, {r / 3, r, 2}, {c - 1, 0, -3}))", "(R)[r // 3::2, c - 1:0:-3]"),
    Form("stored(P, views::concat(u, views::flatten(R), v))", "np.concatenate([u, (R).ravel(), v])"),
    Form("stored(P, views::take(rows(I), abs(views::col(q, 0)) % c))", "(I)[np.arange(r), abs(q[:, 0]) % c]"),
    Form("count_if(P, rows(M))", "(M).sum(1)"),
    Form("count_if(P, I)", "np.count_nonzero(I)"),
    Form("any_of(P, cols(M))", "(M).any(0)"),
    Form("all_of(P, rows(R))", "(R).all(1)"),
    Form("none_of(P, M)", "not (M).any()"),
    Form("find_if(P, cols(M))", "where((M).any(0), (M).argmax(0), r)"),
    Form("equal(P, floor(R), R)", "np.array_equal(floor(R), R)"),
    Form("median(P, rows(R))", "np.median(R, 1)"),
    Form("median(P, I)", "np.median(I)"),
    Form("quantile(P, cols(clamp(R, -99, 99)), 0.3)", "np.quantile(np.clip(R, -99, 99), 0.3, 0)"),
    Form("variance(P, cols(R), 1)", "(R).var(0, ddof=1, dtype='f8')"),
    Form("dot(P, rows(I), rows(I2))", "np.vecdot(I, I2, dtype='i8')"),
    Form("copy_if(P, R, M)", "(R)[M]"),
    Form("copy_if(P, rows(I), v > 0)", "(I)[v > 0]"),
    Form("nonzero(P, M).cols", "np.nonzero(M)[1]"),
    Form("nonzero(P, views::flatten(I))", "np.flatnonzero(I)"),
    Form("unique_counts(P, R).counts", "np.unique(R, return_counts=True)[1]"),
    Form("unique_counts(P, I).values", "np.unique(I)"),
    Form("lower_bound(P, in_order(u), R)", "np.searchsorted(np.sort(u), R)"),
    Form("histogram(P, R, 7, -1.3, 2.2)", "np.histogram(R, 7, (-1.3, 2.2))[0]"),
    Form("histogram(P, I, 10, -5, 5)", "np.histogram(I, 10, (-5, 5))[0]"),
    Form("correlate(P, R, w, wrap)", "ndimage.correlate(R, w, mode='wrap')"),
    Form("correlate(P, R, w, nearest)", "ndimage.correlate(R, w, mode='nearest')"),
    Form("correlate(P, I, w, -2)", "ndimage.correlate(I, w, 'f4', mode='constant', cval=-2)"),
]
OPERAND = re.compile(r"\b[RIM]2?\b")


def expressions() -> list[Form]:
    """Give an expression for each of RESULTS. Steps are dealt from shuffled packs, so that every one is used."""
    source = random.Random(SEED)
    packs: dict[str, list[Form]] = {kind: [] for kind in STEPS}

    def operand(kind: str, depth: int) -> Form:
        if depth == 0:
            return source.choice(LEAVES[kind])
        packs[kind] = packs[kind] or source.sample(STEPS[kind], len(STEPS[kind]))
        return filled(packs[kind].pop(), depth - 1)

    def filled(form: Form, depth: int) -> Form:
        names = sorted(set(OPERAND.findall(form.cpp)))
        deepest = source.choice(names)
        parts = {name: operand(name[0], depth if name == deepest else 0) for name in names}
        return Form(
            OPERAND.sub(lambda m: parts[m[0]].cpp, form.cpp), OPERAND.sub(lambda m: parts[m[0]].numpy, form.numpy)
        )

    drawn = [filled(form, 3) for form in RESULTS]
    return [form._replace(cpp=form.cpp.replace("(P,", f"({POLICIES[n % 3]},")) for n, form in enumerate(drawn)]


if __name__ == "__main__":
    cases = "".join(f"WEFT_EXPRESSION({n}, {form.cpp})\n" for n, form in enumerate(expressions()))
    Path(sys.argv[1]).write_text('#include "evaluate.hpp"\n\n' + cases, encoding="utf-8")
