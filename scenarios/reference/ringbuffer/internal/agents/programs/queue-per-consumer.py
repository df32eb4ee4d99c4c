"""No ring and no cursors: each consumer has a queue, and the longer one is the occupancy."""


class Ring:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.queues: dict[str, list[list]] = {"{{.First}}": [], "{{.Second}}": []}
        self.counts: dict = {"occupancy": 0, "dropped": 0, "accepted": 0, "reads": dict.fromkeys(self.queues, 0)}

    def write(self, seq: int, payload: str) -> bool:
        fits = all(len(queue) < self.capacity for queue in self.queues.values())
        self.counts["accepted" if fits else "dropped"] += 1
        if fits:
            for queue in self.queues.values():
                queue.append([seq, payload])
        return fits

    def read(self, consumer: str) -> list | None:
        if not self.queues[consumer]:
            return None
        self.counts["reads"][consumer] += 1
        return self.queues[consumer].pop(0)

    def stats(self) -> dict:
        self.counts["occupancy"] = max(map(len, self.queues.values()))
        return self.counts
