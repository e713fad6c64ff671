"""Times the operator beside plain Jobs. hack/bench/run starts it, inside the cluster's network."""

import argparse
import functools
import statistics
import sys
import time
from collections.abc import Callable, Iterator

from answer import answer_rows
from compare import print_head, print_row
from failed_rows import exit_if_any_failed, may_fail
from kube_api import Api, Arrivals, collection
from settled import settled_rows
from workloads import (
    Row,
    dataset,
    is_complete,
    is_ready,
    plain_jobs,
    prepare,
    question,
    recipe,
    settings,
    sql,
    table,
    with_answers,
)

# A Job's pod is still being torn down when its result is in, which would slow the next one's start.
PAUSE = 3.0
ROWS = """rows:
  question  a question with its own SQL or recipe, from apply until Ready
  dataset   a small Dataset (--questions), from apply until Ready
  batch     the rate of Jobs for many Datasets (--datasets, --questions-each, --at-once, --plain-jobs)
  settled   memory, idle writes and a restart of the operator among settled resources (--resources, --idle)
  answer    from a scripted model's reply until the result shows, and a cached result until Ready
"""


def beside_plain(what: str, times: list[float], plain: float) -> Row:
    median = statistics.median(times)
    return Row(
        what, f"{median:.2f} s ({min(times):.2f} to {max(times):.2f})", f"{plain:.2f} s", f"{median / plain:.0%}"
    )


def question_rows(api: Api, repeat: int, plain: float) -> Iterator[Row]:
    with api.namespace() as namespace, Arrivals(api, collection(namespace, "researchquestions"), is_ready) as ready:
        prepare(api, namespace, ["orders"])
        for language, program in (("SQL", sql), ("recipe", recipe)):
            times = []
            for number in range(repeat):
                time.sleep(PAUSE)
                name = f"{language.lower()}-{number}"
                start = api.create(namespace, question(name, "orders", program(number)))
                times.append(ready.wait_for([name]) - start)
            yield beside_plain(f"A question with its own {language}, until Ready", times, plain)


def dataset_rows(api: Api, repeat: int, questions: int, plain: float) -> Iterator[Row]:
    with api.namespace() as namespace, Arrivals(api, collection(namespace, "datasets"), is_ready) as ready:
        times = []
        for name in (f"orders-{number}" for number in range(repeat)):
            api.create(namespace, table(name))
            time.sleep(2 * PAUSE)
            start = api.create(namespace, dataset(name, questions))
            times.append(ready.wait_for([name]) - start)
            counts = api.get(f"{collection(namespace, 'datasets')}/{name}")["status"]["questions"]
            if counts["answered"] != questions:
                sys.exit(f"{name} was to answer {questions} questions, and has {counts}")
        yield beside_plain(f"A small Dataset with {questions} questions, until Ready", times, plain)


def batch_rows(api: Api, datasets: int, questions: int, at_once: int, plain_count: int) -> Iterator[Row]:
    jobs = settings(api)["jobs"]
    if (limit := min(jobs["maxRunning"], jobs["maxRunningPerNamespace"])) != at_once:
        sys.exit(f"the release runs {limit} Jobs at once in a namespace; pass --at-once {limit}")
    plain = plain_jobs(api, plain_count, at_once).jobs_per_second
    names, count = [f"orders-{number}" for number in range(datasets)], datasets * (1 + questions)
    with (
        api.namespace() as namespace,
        with_answers(api, namespace, questions) as ready,
        Arrivals(api, collection(namespace, "jobs"), is_complete) as complete,
    ):
        for name in names:
            api.create(namespace, table(name))
        start = min([api.create(namespace, dataset(name, questions)) for name in names])
        all_ready, rate = ready.wait_for(names) - start, count / (complete.wait_for_count(count) - start)
        what = f"{datasets} Datasets, {count} Jobs, {at_once} at once"
        yield Row(f"{what}: Jobs a second", f"{rate:.2f}", f"{plain:.2f}", f"{rate / plain:.0%}")
        yield Row(f"{what}: until all are Ready", f"{all_ready:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="hack/bench/run operator", epilog=ROWS, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("rows", nargs="*", help="the default is every row")
    sizes = {"repeat": 5, "questions": 8, "datasets": 200, "questions-each": 1, "at-once": 16, "plain-jobs": 160}
    for option, default in (sizes | {"resources": 10_000, "idle": 90}).items():
        parser.add_argument(f"--{option}", type=int, default=default, metavar="N", help=f"the default is {default}")
    asked = parser.parse_args()
    api, plain = functools.cache(Api), functools.cache(lambda: plain_jobs(api(), asked.repeat, 1).median_seconds)
    rows: dict[str, Callable[[], Iterator[Row]]] = {
        "question": lambda: question_rows(api(), asked.repeat, plain()),
        "dataset": lambda: dataset_rows(api(), asked.repeat, asked.questions, plain()),
        "batch": lambda: batch_rows(api(), asked.datasets, asked.questions_each, asked.at_once, asked.plain_jobs),
        "settled": lambda: settled_rows(api(), asked.resources, asked.idle),
        "answer": lambda: answer_rows(api(), asked.repeat, PAUSE),
    }
    if unknown := [name for name in asked.rows if name not in rows]:
        parser.error(f"there is no row {unknown[0]}; choose among {', '.join(rows)}")
    print_head("What", "Sonde", "Plain Jobs", "Ratio")
    for name in asked.rows or rows:
        with may_fail(name):
            for row in rows[name]():
                print_row(*row)
    exit_if_any_failed()


if __name__ == "__main__":
    main()
