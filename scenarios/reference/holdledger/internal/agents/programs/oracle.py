"""Replays ledger events into balances."""

WALLET, AMOUNT, DEDUPE = "{{.Wallet}}", "{{.Amount}}", "{{.Dedupe}}"
Balances = dict[str, dict[str, int]]


class Ledger:
    def __init__(self) -> None:
        self.wallets: Balances = {}
        self.holds: dict[str, tuple[str, int]] = {}

    def order(self, event: dict) -> object:
        return event["seq"]

    def identity(self, event: dict) -> str:
        return event[DEDUPE]

    def take(self, name: str, amount: int) -> bool:
        if self.wallets[name]["available"] < amount:
            return False
        self.wallets[name]["available"] -= amount
        return True

    def hold(self, key: str, name: str, amount: int) -> None:
        if key not in self.holds and self.take(name, amount):
            self.wallets[name]["held"] += amount
            self.holds[key] = name, amount

    def release(self, key: str) -> None:
        if key in self.holds:
            name, amount = self.holds.pop(key)
            self.wallets[name]["held"] -= amount
            self.wallets[name]["available"] += amount

    def apply(self, event: dict) -> None:
        op, name, amount = event["op"], event.get(WALLET), event.get(AMOUNT)
        if op == "POST":
            self.wallets[name]["available"] += amount
        elif op == "HOLD":
            self.hold(event["hold"], name, amount)
        elif op == "RELEASE":
            self.release(event["hold"])
        elif self.take(name, amount) and op == "MOVE":
            self.wallets[event["to"]]["available"] += amount

    def replay(self, events: list[dict]) -> Balances:
        seen: set[str] = set()
        for event in sorted(events, key=self.order):
            for field in WALLET, "to":
                if field in event:
                    self.wallets.setdefault(event[field], {"available": 0, "held": 0})
            if self.identity(event) not in seen:
                seen.add(self.identity(event))
                self.apply(event)
        return self.wallets


def replay(events: list[dict]) -> Balances:
    return Ledger().replay(events)


