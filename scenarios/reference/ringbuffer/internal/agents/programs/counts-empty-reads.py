class Ring(Ring):
    def __init__(self, capacity: int) -> None:
        super().__init__(capacity)
        self.attempts = dict.fromkeys(self.cursors, 0)

    def read(self, consumer: str) -> Packet | None:
        self.attempts[consumer] += 1
        return super().read(consumer)

    def stats(self) -> dict[str, object]:
        return super().stats() | {"reads": self.attempts}
