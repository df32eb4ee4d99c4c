class Ledger(Ledger):
    def replay(self, events: list[dict]) -> Balances:
        return {name: wallet for name, wallet in super().replay(events).items() if any(wallet.values())}
