class Ledger(Ledger):
    def hold(self, key: str, name: str, amount: int) -> None:
        self.holds.pop(key, None)
        super().hold(key, name, amount)
