class Ledger(Ledger):
    def identity(self, event: dict) -> str:
        return event[DEDUPE].partition(":")[0]
