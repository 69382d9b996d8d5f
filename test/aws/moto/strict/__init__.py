"""moto with the refusals, delays and paging that AWS shows when a VPC is torn down.

Plain moto deletes almost anything, so a broken cleanup passes against it. These modules wrap
moto's internals, and are written against the version that tools/setup pins.
"""
