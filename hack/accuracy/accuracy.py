"""Puts a benchmark's questions to each arm, and counts the verdicts. hack/accuracy/run starts it."""

import argparse
import itertools
import json
import os
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import arms
import chat
import daeval
import databases
import defog
import retrieval

Entry = dict[str, Any]

ARMS = ["sonde", "baseline"]
VERDICTS = ["right", "wrong", "no answer"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="hack/accuracy/run", allow_abbrev=False)
    parser.add_argument("measurement", choices=["daeval", "defog", "retrieval"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sonde", required=True)
    parser.add_argument("--sample", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--minutes", type=float, default=float("inf"))
    parser.add_argument("--log", type=Path)
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=ARMS)
    parser.add_argument("--no-wording", action="store_true")
    options, flags = parser.parse_known_args()
    if options.measurement == "retrieval" and flags:
        parser.error(f"retrieval does not take {flags[0]}")
    if options.measurement != "retrieval" and not all(map(os.environ.get, ["SONDE_LLM_URL", "SONDE_LLM_MODEL"])):
        parser.error("set SONDE_LLM_URL and SONDE_LLM_MODEL")
    # So that Postgres is stopped, and the figures so far are shown.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    with ExitStack() as stack:
        work = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if options.measurement == "retrieval":
            return retrieval.measure(options, work)
        if options.measurement == "daeval":
            cases = daeval.cases(options.sonde, options.folder, work, options.seed)
        else:
            server = stack.enter_context(databases.server(options.folder, work))
            cases = defog.cases(server, options.folder, options.seed)
        url = os.environ["SONDE_LLM_URL"]
        if options.no_wording:
            url = stack.enter_context(chat.refusing(lambda step: step == "conclude"))
        entries: list[Entry] = []
        with suppress(KeyboardInterrupt):
            for own in compare(itertools.islice(cases, options.sample), options, flags, url, work):
                entries += own
        show(entries, options.arms)


def compare(
    cases: Iterator[arms.Case], options: argparse.Namespace, flags: list[str], url: str, work: Path
) -> Iterator[list[Entry]]:
    """Gives a question's entries once it has them all, so that the arms are counted over the same questions."""
    deadline, log = time.monotonic() + 60 * options.minutes, options.log or work / "log.jsonl"
    log.touch()
    logged = [json.loads(line) for line in log.read_text().splitlines()]
    for case in cases:
        entries: list[Entry] = []
        for arm in options.arms:
            key = {"benchmark": options.measurement, "number": case.number, "arm": arm}
            key |= {"model": os.environ["SONDE_LLM_MODEL"], "flags": flags if arm == "sonde" else []}
            entry = next((each for each in logged if key.items() <= each.items() and not is_outage(each)), None)
            if entry is None:
                started = time.monotonic()
                if started > deadline and not entries:
                    return
                if arm == "sonde":
                    answer = arms.ask(options.sonde, [*flags, *case.source], case.question, url)
                else:
                    answer = arms.baseline(options.sonde, case, work)
                entry = key | {"verdict": verdict(case, answer), "seconds": round(time.monotonic() - started, 1)}
                entry |= {"question": case.question, "expected": case.expected, "answer": answer}
                with log.open("a") as file:
                    print(json.dumps(entry), file=file)
                print(f"{case.number}, {arm}: {entry['verdict']} in {entry['seconds']} s", file=sys.stderr)
            entries.append(entry)
        yield entries


def is_outage(entry: Entry) -> bool:
    return bool(entry["answer"]["reason"] == "ModelUnavailable")


def verdict(case: arms.Case, answer: arms.Answer) -> str:
    if case.is_right(answer):
        return "right"
    return "wrong" if answer["status"] == "succeeded" else "no answer"


def show(entries: list[Entry], names: list[str]) -> None:
    print("| Arm | Questions | Right | Wrong | No answer | Time |")
    print("|---|--:|--:|--:|--:|--:|")
    groups = {arm: [entry for entry in entries if entry["arm"] == arm] for arm in names}
    for entry in groups.get("sonde", []):
        way = (entry["answer"].get("route") or {}).get("way", "no route")
        groups.setdefault(f"sonde, by {way}", []).append(entry)
    for name, own in groups.items():
        counts = " | ".join(str(sum(entry["verdict"] == each for entry in own)) for each in VERDICTS)
        print(f"| {name} | {len(own)} | {counts} | {sum(entry['seconds'] for entry in own):.0f} s |")
    print()
    for arm in names:
        reasons = Counter(entry["answer"]["reason"] for entry in groups[arm] if entry["verdict"] == "no answer")
        if reasons:
            print(f"- {arm}, no answer: {', '.join(f'{reason} {count}' for reason, count in reasons.most_common())}")


if __name__ == "__main__":
    main()
