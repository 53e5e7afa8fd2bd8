"""Run the benchmarks: `python -m experiments.benchmarks [TOPIC ...] [--page FILE]`.

A topic is a module here with a `measure()` that yields rows.
"""

import argparse
import importlib
from pathlib import Path

HERE = Path(__file__).parent
HEADER = "| work | ours | against | theirs | ratio | target | note |\n" + "| --- " * 7 + "|\n"


def replace_table(page: Path, topic: str, table: str) -> None:
    opening, closing = f"<!-- {topic} -->\n", f"<!-- /{topic} -->"
    before, rest = page.read_text(encoding="utf-8").split(opening)
    page.write_text(before + opening + table + rest[rest.index(closing) :], encoding="utf-8")


def main() -> None:
    modules = sorted(HERE.glob("[!_]*.py"))
    topics = [path.stem for path in modules if "\ndef measure(" in path.read_text("utf-8")]
    parser = argparse.ArgumentParser(description="Time rbfbench beside its peers.")
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(topics)}; all by default")
    parser.add_argument("--page", type=Path, help="replace each topic's table in this page")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(topics):
        parser.error(f"no topic {min(unknown)}; choose from {', '.join(topics)}")
    for topic in arguments.topics or topics:
        print(f"\n## {topic}\n\n{HEADER}", end="", flush=True)
        lines = []
        for row in importlib.import_module(f"{__package__}.{topic}").measure():
            lines.append(f"| {' | '.join(row.cells())} |\n")
            print(lines[-1], end="", flush=True)
        if arguments.page:
            replace_table(arguments.page, topic, "".join([HEADER, *lines]))


if __name__ == "__main__":
    main()
