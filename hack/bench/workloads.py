"""What the operator's benchmark applies, and how it knows that each has finished."""

import random
import statistics
from typing import NamedTuple

import yaml
from kube_api import Api, Arrivals, Object, collection

SYSTEM = "sonde-system"


class Row(NamedTuple):
    what: str
    sonde: str
    plain: str = ""
    ratio: str = ""


def settings(api: Api) -> Object:
    found: Object = yaml.safe_load(api.get(f"{collection(SYSTEM, 'configmaps')}/sonde")["data"]["settings.yaml"])
    return found


def table(name: str) -> Object:
    """A ConfigMap of 1,000 orders with a few effects. Each name has other rows, so that no work can be shared."""
    chance, lines = random.Random(name), ["region,channel,price,quantity,weight,shipping,days,rating,gift"]
    for _ in range(1000):
        region, channel = chance.choice(["east", "north", "south", "west"]), chance.choice(["app", "shop", "web"])
        weight, days = chance.gammavariate(6, 1.5), chance.randint(1, 14) + 3 * (region == "north")
        price, quantity = (
            chance.gauss(100, 15) + 40 * (region == "west"),
            chance.randint(1, 20) + 4 * (channel == "web"),
        )
        shipping, rating = 3 + 0.8 * weight + chance.gauss(0, 2), 4.5 - 0.1 * days + chance.gauss(0, 0.5)
        gift = chance.random() < (0.5 if channel == "app" else 0.2)
        lines.append(
            f"{region},{channel},{price:.2f},{quantity},{weight:.2f},{shipping:.2f},{days},{rating:.1f},{gift}"
        )
    data = {"orders.csv": "\n".join(lines) + "\n"}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def resource(kind: str, name: str, spec: Object) -> Object:
    return {"apiVersion": "sonde.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def dataset(name: str, questions: int, model: str = "none") -> Object:
    source = {"configMap": {"name": name, "key": "orders.csv"}}
    return resource("Dataset", name, {"source": source, "questions": {"count": questions}, "model": model})


def question(name: str, about: str, program: Object | None) -> Object:
    spec: Object = {"datasetRef": {"name": about}, "question": f"What is the answer to {name}?"}
    return resource("ResearchQuestion", name, spec | ({"program": program} if program else {}))


def sql(number: int) -> Object:
    """Each number gives another program, which no stored result answers."""
    return {"sql": f"SELECT avg(price) AS mean_{number} FROM data WHERE region = 'west'"}


def recipe(number: int) -> Object:
    gross = {"name": f"gross_{number}", "product": ["price", "quantity"]}
    return {"recipe": {"compare": {"measure": gross["name"], "by": "region"}, "derive": [gross]}}


def _is(item: Object, wanted: str, failed: str) -> bool:
    conditions = {
        each["type"]: each for each in item.get("status", {}).get("conditions", []) if each["status"] == "True"
    }
    if failed in conditions:
        raise RuntimeError(f"{item['kind']} {item['metadata']['name']}: {conditions[failed].get('message')}")
    return wanted in conditions


def is_ready(item: Object) -> bool:
    return _is(item, "Ready", "Stalled")


def is_complete(job: Object) -> bool:
    return _is(job, "Complete", "Failed")


def with_answers(api: Api, namespace: str, count: int) -> Arrivals:
    """Of the Datasets that are Ready with at least that many answers."""

    def has_answers(item: Object) -> bool:
        return is_ready(item) and item["status"]["questions"]["answered"] >= count

    return Arrivals(api, collection(namespace, "datasets"), has_answers)


def prepare(api: Api, namespace: str, names: list[str], model: str = "none") -> None:
    """Datasets with no questions, until they are Ready."""
    for name in names:
        api.create(namespace, table(name))
    with with_answers(api, namespace, 0) as ready:
        for name in names:
            api.create(namespace, dataset(name, 0, model))
        ready.wait_for(names)


class Plain(NamedTuple):
    median_seconds: float
    jobs_per_second: float


def plain_jobs(api: Api, count: int, at_once: int) -> Plain:
    """Jobs that do nothing, from creation to the Complete condition: the cost of the usual design."""
    container = {"name": "main", "image": settings(api)["jobs"]["image"], "imagePullPolicy": "IfNotPresent"}
    pod = {"restartPolicy": "Never", "containers": [container | {"command": ["true"]}]}
    job = {"apiVersion": "batch/v1", "kind": "Job", "spec": {"backoffLimit": 0, "template": {"spec": pod}}}
    created: dict[str, float] = {}
    with api.namespace() as namespace, Arrivals(api, collection(namespace, "jobs"), is_complete) as complete:
        for number in range(count):
            if number >= at_once:
                complete.wait_for_count(number - at_once + 1)
            created[f"plain-{number}"] = api.create(namespace, job | {"metadata": {"name": f"plain-{number}"}})
        end = complete.wait_for(created)
    median = statistics.median(complete.times[name] - start for name, start in created.items())
    return Plain(median, count / (end - min(created.values())))
