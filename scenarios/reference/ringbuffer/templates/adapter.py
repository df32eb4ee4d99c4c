import json
from types import ModuleType


def answer(module: ModuleType, case: list) -> list[object]:
    capacity, calls = case
    ring = module.Ring(capacity)
    # Each result is copied at once, since a ring may hand out a dict that it goes on changing.
    copies = [json.dumps(getattr(ring, method)(*args)) for method, *args in calls]
    return json.loads("[" + ",".join(copies) + "]")


