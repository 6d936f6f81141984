"""One table as CSV or LaTeX."""

from satzilla.analysis.defaults import TITLES
from satzilla.analysis.summary import Table, printable
from satzilla.evaluation import Estimate
from satzilla.tables.csv_tables import csv_text

_TEX = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", '"': r"\texttt{\char34}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # at the start of a row, these would be arguments of the line break
)


def as_csv(table: Table) -> str:
    """Unrounded, with the ends of an estimate `x` in `x_low` and `x_high`."""
    estimated = [any(isinstance(value, Estimate) for value in column) for column in zip(*table.rows, strict=True)]

    def cells(value: object, wide: bool) -> list[object]:
        if isinstance(value, Estimate):
            return [value.value, value.low, value.high]
        return [None] * 3 if wide else ["; ".join(value) if isinstance(value, tuple) else value]

    suffixes = [("", "_low", "_high") if wide else ("",) for wide in estimated]
    header = [key + suffix for key, own in zip(table.keys, suffixes, strict=True) for suffix in own]
    return csv_text(header, ([cell for part in map(cells, row, estimated) for cell in part] for row in table.rows))


def as_latex(table: Table) -> str:
    """A `tabular` that needs the booktabs package."""

    def cell(texts: tuple[str, str], numeric: bool) -> str:
        value, interval = texts
        if not numeric:
            return printable(value).translate(_TEX).replace("--", "-{}-").replace("--", "-{}-")
        return (f"${value}$" if value else "") + (rf" {{\scriptsize${interval}$}}" if interval else "")

    numeric = table.numeric
    # A list of solvers is too long for one line.
    columns = ["r" if n else "p{7cm}" if key == "solvers" else "l" for key, n in zip(table.keys, numeric, strict=True)]
    lines = [
        f"% {TITLES[table.name]}. Needs \\usepackage{{booktabs}}.",
        rf"\begin{{tabular}}{{{''.join(columns)}}}",
        r"\toprule",
        " & ".join(table.headings) + r" \\",
        r"\midrule",
        *(" & ".join(map(cell, row, numeric)) + r" \\" for row in table.texts()),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
