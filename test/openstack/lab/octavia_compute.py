"""Gives Octavia's no-op compute driver the effects that Nova has on Neutron's ports."""

# mypy: disable-error-code="import-not-found, import-untyped"

import threading
import types

import state
from octavia.common import clients, exceptions
from octavia.compute.drivers.noop_driver.driver import NoopComputeDriver

# While this is set, booting or deleting an amphora fails.
FAILING = threading.Event()


def install() -> None:
    endpoint = state.Settings.load().urls["neutron"]
    neutron = clients.NeutronAuth.get_neutron_client(state.REGION, endpoint=endpoint)
    made_here: set[str] = set()
    noop_build = NoopComputeDriver.build

    def build(self: object, *args: object, **kwargs: object) -> object:
        if FAILING.is_set():
            raise exceptions.ComputeBuildException(fault="as the test asked")
        return noop_build(self, *args, **kwargs)

    def attach(
        self: object,
        compute_id: str,
        network_id: str | None = None,
        ip_address: str | None = None,
        port_id: str | None = None,
    ) -> types.SimpleNamespace:
        owner = {"device_id": compute_id, "device_owner": "compute:nova"}
        if port_id:
            port = neutron.update_port(port_id, {"port": owner})["port"]
        else:
            port = neutron.create_port({"port": {"network_id": network_id, **owner}})[
                "port"
            ]
            made_here.add(port["id"])
        return types.SimpleNamespace(
            net_id=port["network_id"], port_id=port["id"], fixed_ips=port["fixed_ips"]
        )

    def detach(self: object, compute_id: str, port_id: str) -> None:
        if port_id in made_here:
            neutron.delete_port(port_id)
        else:
            neutron.update_port(
                port_id, {"port": {"device_id": "", "device_owner": ""}}
            )

    def delete(self: object, compute_id: str | None) -> None:
        if FAILING.is_set():
            raise exceptions.ComputeDeleteException(compute_msg="as the test asked")
        if compute_id:
            for port in neutron.list_ports(device_id=compute_id)["ports"]:
                detach(self, compute_id, port["id"])

    NoopComputeDriver.build = build
    NoopComputeDriver.attach_network_or_port = attach
    NoopComputeDriver.detach_port = detach
    NoopComputeDriver.delete = delete
