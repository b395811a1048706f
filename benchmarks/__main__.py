"""Run the benchmarks, one area after another, and print Markdown tables."""

import argparse
import pkgutil
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench

PARTS = ("speed", "accuracy", "peer", "scale")


def main() -> None:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    areas = [module.name for module in modules if module.name not in ("__main__", "harness", "growth")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder (see docs/results.md)")
    parser.add_argument("areas", nargs="*", default=areas, help=f"any of: {', '.join(areas)}")
    parser.add_argument("--parts", default="speed,accuracy", help=f"any of: {','.join(PARTS)}")
    parser.add_argument("--work", type=Path, help="keep built knowledge and analyses here between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = options.work or Path(temporary)
        work.mkdir(parents=True, exist_ok=True)
        if len(options.areas) == 1:
            _run(options.areas[0], options.parts.split(","), Bench(options.data, work))
            return
        # A process each, so that one area's memory is not charged to the next.
        command = [sys.executable, "-m", "benchmarks", "--parts", options.parts, "--work", work, options.data]
        sys.exit(max(subprocess.run([*command, area]).returncode for area in options.areas))


def _run(area: str, parts: list[str], bench: Bench) -> None:
    module = import_module(f"benchmarks.{area}")
    for part in parts:
        if hasattr(module, part):
            print(f"\n### {area}: {part}\n\n| | measured | target |\n|---|---|---|", flush=True)
            getattr(module, part)(bench)


if __name__ == "__main__":
    main()
