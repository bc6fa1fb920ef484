"""Run every benchmark, or the named ones, and put its tables into docs/benchmarks.md."""

import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
SECTION = re.compile(r"(<!-- benchmarks\.([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def main():
    for name in [match[2] for match in SECTION.finditer(PAGE.read_text(encoding="utf-8"))]:
        module, *parts = name.split()
        if sys.argv[1:] and not {module, name} & set(sys.argv[1:]):
            continue
        command = [sys.executable, "-m", f"benchmarks.{module}", *parts]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
        tables = "\n".join(line for line in output.splitlines() if not line or line.startswith("|")).strip()
        print(tables, end="\n\n", flush=True)
        page = PAGE.read_text(encoding="utf-8")
        [match] = [each for each in SECTION.finditer(page) if each[2] == name]
        PAGE.write_text(f"{page[: match.end(1)]}\n{tables}\n\n{page[match.start(3) :]}", encoding="utf-8")


if __name__ == "__main__":
    main()
