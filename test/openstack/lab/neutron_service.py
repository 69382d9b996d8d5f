"""Neutron's API and database, without agents."""

# mypy: disable-error-code="import-not-found, import-untyped"

from wsgiref.types import WSGIApplication

import state
from neutron.common import config


def application() -> WSGIApplication:
    config.register_common_config_options()
    config.init(["--config-file", state.path("neutron.conf")])
    config.setup_logging()
    config.set_config_defaults()

    # The models read the configuration when they are imported.
    from neutron.db.migration.models import head
    from neutron_lib.db import api as db

    head.get_metadata().create_all(db.CONTEXT_WRITER.get_engine())
    api: WSGIApplication = config.load_paste_app("neutron")
    return api
