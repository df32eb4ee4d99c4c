"""Replays ledger events into balances."""


def replay(events: list[dict]) -> dict[str, dict[str, int]]:
    wallets: dict[str, dict[str, int]] = {}

    def credit(name: str, amount: int) -> None:
        wallets.setdefault(name, {"available": 0, "held": 0})["available"] += amount

    previous = None
    for event in events:
        if event["{{.Dedupe}}"] == previous or event["op"] == "RELEASE":
            continue
        previous = event["{{.Dedupe}}"]
        name, amount = event["{{.Wallet}}"], event["{{.Amount}}"]
        credit(name, amount if event["op"] == "POST" else -amount)
        if event["op"] == "MOVE":
            credit(event["to"], amount)
    return wallets
