"""Cinder's API, scheduler and volume manager in one process."""

# mypy: disable-error-code="import-not-found, import-untyped"

import sys
from wsgiref.types import WSGIApplication

import state
from oslo_config import cfg
from oslo_utils import netutils


def application() -> WSGIApplication:
    # On import, Cinder would find its own address by connecting a socket to an outside one.
    netutils.get_my_ipv4 = lambda: state.HOST

    from cinder import objects

    objects.register_all()
    from cinder import service
    from cinder.db import migration
    from cinder.wsgi import wsgi

    sys.argv = ["cinder", "--config-file", state.path("cinder.conf")]
    cfg.CONF(sys.argv[1:], project="cinder")
    migration.db_sync()
    cfg.CONF.reset()
    api: WSGIApplication = wsgi.initialize_application()
    service.Service.create(binary="cinder-scheduler").start()
    service.Service.create(
        binary="cinder-volume", host="lab@fake", service_name="fake"
    ).start()
    return api
