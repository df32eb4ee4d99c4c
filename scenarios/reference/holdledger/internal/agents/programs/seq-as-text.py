class Ledger(Ledger):
    def order(self, event: dict) -> object:
        return str(event["seq"])
