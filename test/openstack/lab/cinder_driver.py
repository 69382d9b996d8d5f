"""A volume driver that stores nothing."""

# mypy: disable-error-code="import-not-found, import-untyped"

from cinder.volume import driver


class Driver(driver.VolumeDriver):  # type: ignore[misc]  # Cinder ships no types.
    def _nothing(self, *args: object, **kwargs: object) -> None:
        pass

    check_for_setup_error = create_volume = delete_volume = extend_volume = _nothing
    create_snapshot = delete_snapshot = create_volume_from_snapshot = _nothing
    create_cloned_volume = ensure_export = create_export = remove_export = _nothing
    terminate_connection = _nothing

    def initialize_connection(
        self, *args: object, **kwargs: object
    ) -> dict[str, object]:
        return {"driver_volume_type": "fake", "data": {}}

    def get_volume_stats(self, refresh: bool = False) -> dict[str, object]:
        return {
            "volume_backend_name": "fake",
            "vendor_name": "lab",
            "driver_version": "1",
            "storage_protocol": "fake",
            "reserved_percentage": 0,
            "total_capacity_gb": 100000,
            "free_capacity_gb": 100000,
        }
