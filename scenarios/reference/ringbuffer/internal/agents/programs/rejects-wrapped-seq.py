class Ring(Ring):
    newest = -1

    def write(self, seq: int, payload: str) -> bool:
        if seq <= self.newest:
            self.dropped += 1
            return False
        self.newest = seq
        return super().write(seq, payload)
