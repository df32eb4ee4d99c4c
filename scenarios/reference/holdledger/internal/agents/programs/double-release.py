class Ledger(Ledger):
    def __init__(self) -> None:
        super().__init__()
        self.released: dict[str, tuple[str, int]] = {}

    def release(self, key: str) -> None:
        if key in self.holds:
            self.released[key] = self.holds[key]
        elif key in self.released:
            self.holds[key] = self.released[key]
        super().release(key)
