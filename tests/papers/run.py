#!/usr/bin/python3
"""Runs the experiments of both papers, and writes their tables and plots."""

import argparse
import sys
from pathlib import Path

import htm_ai
import tpl_la
from report import Report
from trials import Lab, read_series, simulate_series

BUILD = Path(__file__).resolve().parents[2] / "build"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("data", nargs="?", type=Path, help="NAB's data folder")
    source.add_argument("--quick", action="store_true", help="a short run on simulated series")
    parser.add_argument("--lstm", action="store_true", help="add the LSTM, which needs PyTorch")
    parser.add_argument("--seeds", type=int, default=20, help="the most seeds of any experiment")
    parser.add_argument("--out", type=Path, default=BUILD / "papers")
    parser.add_argument("--program", type=Path, default=BUILD / "bin/engram_experiment")
    arguments = parser.parse_args()
    if arguments.seeds < 1:
        parser.error("--seeds must be 1 or more")
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} is missing: build the target engram_experiment")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    if arguments.quick:
        traffic = simulate_series("Simulated traffic", period=144, horizon=1)
        taxi = simulate_series("Simulated taxi", period=48, horizon=5)
    else:
        try:
            traffic = read_series("Traffic", arguments.data / "realTraffic/TravelTime_387.csv", 1)
            taxi = read_series("Taxi", arguments.data / "realKnownCause/nyc_taxi.csv", 5)
        except FileNotFoundError as error:
            sys.exit(f"{error.filename} is missing: name the data folder of github.com/numenta/NAB")

    epochs, seeds = (3, 1) if arguments.quick else (50, arguments.seeds)
    lab = Lab(arguments.program.resolve(), arguments.out / "trials", epochs, seeds)
    report = Report(arguments.out)
    tpl_la.run(lab, report, taxi)
    htm_ai.Experiments(lab, report, [traffic, taxi], arguments.lstm).run()
    print(f"Wrote {report.page}", file=sys.stderr)
    if report.failures:
        sys.exit("These do not hold:\n" + "\n".join(report.failures))


if __name__ == "__main__":
    main()
