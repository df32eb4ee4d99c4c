from types import ModuleType


def answer(module: ModuleType, events: list[dict]) -> object:
    return module.replay(events)


