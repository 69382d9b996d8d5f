"""Keystone, with its first administrator."""

# mypy: disable-error-code="import-not-found, import-untyped"

import sys
from wsgiref.types import WSGIApplication

import state
from keystone.cmd import bootstrap
from keystone.common.sql import upgrades
from keystone.server.flask import core


def application() -> WSGIApplication:
    sys.argv = ["keystone"]
    api: WSGIApplication = core.initialize_application(
        "public",
        upgrades.offline_sync_database_to_version,
        [state.path("keystone.conf")],
    )
    # The backends are loaded already and may be loaded only once.
    bootstrap.backends.load_backends = lambda: None
    settings = state.Settings.load()
    first = bootstrap.Bootstrapper()
    first.admin_username = first.project_name = first.admin_role_name = "admin"
    first.admin_password = settings.password
    first.service_name, first.region_id = "keystone", state.REGION
    first.public_url = first.internal_url = settings.urls["keystone"] + "/v3"
    first.bootstrap()
    return api
