"""A fixed ring with one cursor for each consumer."""

Packet = tuple[int, str]


class Ring:
    def __init__(self, capacity: int) -> None:
        self.slots: list[Packet | None] = [None] * capacity
        self.head = self.dropped = 0
        self.cursors = {"{{.First}}": 0, "{{.Second}}": 0}

    def occupancy(self) -> int:
        return self.head - min(self.cursors.values())

    def write(self, seq: int, payload: str) -> bool:
        if self.occupancy() == len(self.slots):
            self.dropped += 1
            return False
        self.slots[self.head % len(self.slots)] = seq, payload
        self.head += 1
        return True

    def read(self, consumer: str) -> Packet | None:
        position = self.cursors[consumer]
        if position == self.head:
            return None
        self.cursors[consumer] += 1
        return self.slots[position % len(self.slots)]

    def stats(self) -> dict[str, object]:
        return {"accepted": self.head, "dropped": self.dropped, "reads": dict(self.cursors), "occupancy": self.occupancy()}


