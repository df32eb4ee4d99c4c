"""A fixed ring of packets."""

CONSUMERS = ("{{.First}}", "{{.Second}}")
Packet = tuple[int, str]


class Ring:
    def __init__(self, capacity: int) -> None:
        self.slots: list[Packet | None] = [None] * capacity
        self.head = self.tail = self.dropped = 0
        self.reads = dict.fromkeys(CONSUMERS, 0)

    def write(self, seq: int, payload: str) -> bool:
        if self.head - self.tail == len(self.slots):
            self.dropped += 1
            return False
        self.slots[self.head % len(self.slots)] = seq, payload
        self.head += 1
        return True

    def read(self, consumer: str) -> Packet | None:
        if self.tail == self.head:
            return None
        packet = self.slots[self.tail % len(self.slots)]
        self.tail += 1
        self.reads[consumer] += 1
        return packet

    def stats(self) -> dict[str, object]:
        return {"accepted": self.head, "dropped": self.dropped, "reads": self.reads, "occupancy": self.head - self.tail}
