"""The outer wall alone: a plain pod, with no seccomp filter of Sonde's, that carries an attempt's labels."""

from types import SimpleNamespace

import pytest

from tests import manifests, tables
from tests.cluster.namespace import is_ready
from tests.cluster.pods import ATTEMPT_LABELS, start_pods
from tests.processes import wait_until


@pytest.fixture(scope="module")
def pods(cluster):
    namespace = cluster.namespace("policy")
    namespace.apply(*manifests.csv_dataset("plants", tables.plants(), count=1, model="none"))
    namespace.wait_for(is_ready, "dataset/plants")
    attempt, listener, bystander = start_pods(namespace, attempt=ATTEMPT_LABELS, listener={}, bystander={})
    # A new pod starts unfiltered.
    wait_until(lambda: not attempt.reaches(bystander.address), "the policy to take hold", explain=namespace.describe)
    return SimpleNamespace(attempt=attempt, listener=listener, bystander=bystander)


def address_of(cluster, service):
    return cluster.system.get("service", service)["spec"]["clusterIP"]


def test_an_attempt_cannot_reach_a_pod_that_others_can(pods):
    assert not pods.attempt.reaches(pods.listener.address)
    assert pods.bystander.reaches(pods.listener.address)
    assert wait_until(pods.listener.contacts, "the bystander's contact") == [pods.bystander.address]


def test_nothing_reaches_an_attempt(pods):
    assert not pods.bystander.reaches(pods.attempt.address)
    assert pods.attempt.contacts() == []


def test_an_attempt_reaches_the_gateway_and_not_the_operators_other_port(cluster, pods):
    assert pods.attempt.reaches(address_of(cluster, "sonde-gateway"), 8081)
    assert not pods.attempt.reaches(address_of(cluster, "sonde"), 8080)
    assert pods.bystander.reaches(address_of(cluster, "sonde"), 8080)


def test_a_tenants_pod_cannot_reach_postgres(cluster, pods):
    assert not pods.bystander.reaches(address_of(cluster, "sonde-postgres"), 5432)
