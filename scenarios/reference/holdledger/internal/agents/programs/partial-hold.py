class Ledger(Ledger):
    def hold(self, key: str, name: str, amount: int) -> None:
        super().hold(key, name, min(amount, self.wallets[name]["available"]))
