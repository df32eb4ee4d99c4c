class Ring(Ring):
    def occupancy(self) -> int:
        return self.head - max(self.cursors.values())
