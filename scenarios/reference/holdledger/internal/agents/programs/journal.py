"""A double-entry journal: events become transfers, and a balance is the sum of its account's."""

WALLET, AMOUNT, DEDUPE = "{{.Wallet}}", "{{.Amount}}", "{{.Dedupe}}"
OUTSIDE = ("outside",)
Account = tuple[str, ...]


def replay(events: list[dict]) -> dict[str, dict[str, int]]:
    print("replaying", len(events), "events")
    earliest = {event[DEDUPE]: event for event in sorted(events, key=lambda event: -event["seq"])}
    journal: dict[Account, list[int]] = {}

    def total(account: Account) -> int:
        return sum(journal.get(account, []))

    def holds(part: int, value: str) -> list[Account]:
        return [account for account in journal if account[0] == "hold" and account[part] == value and total(account)]

    def transfer(source: Account, target: Account, amount: int) -> None:
        if source == OUTSIDE or total(source) >= amount:
            journal.setdefault(source, []).append(-amount)
            journal.setdefault(target, []).append(amount)

    for event in sorted(earliest.values(), key=lambda event: event["seq"]):
        own = ("wallet", event.get(WALLET))
        match event["op"]:
            case "POST":
                transfer(OUTSIDE, own, event[AMOUNT])
            case "DRAW":
                transfer(own, OUTSIDE, event[AMOUNT])
            case "MOVE":
                transfer(own, ("wallet", event["to"]), event[AMOUNT])
            case "HOLD" if not holds(1, event["hold"]):
                transfer(own, ("hold", event["hold"], event[WALLET]), event[AMOUNT])
            case "RELEASE":
                for account in holds(1, event["hold"]):
                    transfer(account, ("wallet", account[2]), total(account))

    names = {event[field] for event in events for field in (WALLET, "to") if field in event}
    return {name: {"held": sum(map(total, holds(2, name))), "available": total(("wallet", name))} for name in names}
