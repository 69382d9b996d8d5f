"""Octavia's API and worker in one process, with its real Neutron driver and no amphorae.

Files in the state folder steer the worker for one project while they exist:

  hold-PROJECT_ID   accepted work is not started, so load balancers stay PENDING_*
  fail-PROJECT_ID   booting or deleting an amphora fails, so load balancers end in ERROR
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import functools
import time
import types
from collections.abc import Callable
from typing import Protocol
from wsgiref.types import WSGIApplication

import state
from octavia.api import app
from oslo_config import cfg
from oslo_messaging.rpc import dispatcher


class Job(Protocol):
    message: dict[str, object]


def application() -> WSGIApplication:
    api: WSGIApplication = app.setup_app(
        argv=["octavia", "--config-file", state.path("octavia.conf")]
    )
    _create_schema()
    _mend_single_call_creation()
    _steer_jobs()

    # Here and below, imports wait for the configuration that setup_app loads.
    import octavia_compute
    from octavia.controller.queue.v2 import consumer

    octavia_compute.install()
    worker = types.SimpleNamespace(
        topic=consumer.constants.TOPIC_AMPHORA_V2,
        server=cfg.CONF.host,
        access_policy=dispatcher.DefaultRPCAccessPolicy,
    )
    consumer.ConsumerService.run(worker)
    return api


def _create_schema() -> None:
    from octavia.common import constants
    from octavia.db import api, base_models, models

    engine = api.get_engine()
    base_models.BASE.metadata.create_all(engine)
    for model, names in (
        (models.ProvisioningStatus, constants.SUPPORTED_PROVISIONING_STATUSES),
        (models.OperatingStatus, constants.SUPPORTED_OPERATING_STATUSES),
        (models.Protocol, constants.SUPPORTED_PROTOCOLS),
        (models.Algorithm, constants.SUPPORTED_LB_ALGORITHMS),
        (models.HealthMonitorType, constants.SUPPORTED_HEALTH_MONITOR_TYPES),
        (models.SessionPersistenceType, constants.SUPPORTED_SP_TYPES),
        (models.AmphoraRoles, constants.SUPPORTED_AMPHORA_ROLES),
        (models.LBTopology, constants.SUPPORTED_LB_TOPOLOGIES),
        (models.L7RuleType, constants.SUPPORTED_L7RULE_TYPES),
        (models.L7RuleCompareType, constants.SUPPORTED_L7RULE_COMPARE_TYPES),
        (models.L7PolicyAction, constants.SUPPORTED_L7POLICY_ACTIONS),
        (models.ClientAuthenticationMode, constants.SUPPORTED_CLIENT_AUTH_MODES),
    ):
        engine.execute(
            model.__table__.insert(), [{"name": name} for name in set(names)]
        )


def _mend_single_call_creation() -> None:
    """Octavia 11.0.0 loses a flow's keyword arguments, and with them a new balancer's children."""
    from octavia.controller.worker.v2.controller_worker import ControllerWorker
    from octavia.controller.worker.v2.tasks import amphora_driver_tasks

    original = ControllerWorker.run_flow

    def run_flow(
        self: object,
        flow: Callable[..., object],
        *args: object,
        store: object = None,
        **kwargs: object,
    ) -> None:
        original(self, functools.partial(flow, **kwargs), *args, store=store)

    # That flow also lacks an input for this task, which only calls the no-op amphora driver.
    def post_network_plug(
        self: object,
        loadbalancer: object,
        updated_ports: object,
        amphorae_network_config: object = None,
    ) -> None:
        pass

    ControllerWorker.run_flow = run_flow
    amphora_driver_tasks.AmphoraePostNetworkPlug.execute = post_network_plug


def _steer_jobs() -> None:
    import octavia_compute

    dispatch = dispatcher.RPCDispatcher.dispatch

    def asked(order: str, job: Job) -> bool:
        files = state.STATE.glob(order + "-*")
        return any(
            file.name.removeprefix(order + "-") in str(job.message) for file in files
        )

    def in_turn(self: object, job: Job) -> object:
        while asked("hold", job):
            time.sleep(0.1)
        with state.TURN:
            if asked("fail", job):
                octavia_compute.FAILING.set()
            try:
                return dispatch(self, job)
            finally:
                octavia_compute.FAILING.clear()

    dispatcher.RPCDispatcher.dispatch = in_turn
