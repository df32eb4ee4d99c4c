"""The control: a logistic regression on the raw features. Run it to write artifacts/."""

from math import exp
from operator import mul

FEATURES = ["f1", "f2", "f3", "f4"]
STEPS = {{.Steps}}
RATE = {{.Rate}}

Rows = list[list[float]]


def load(path: str) -> dict[str, Rows]:
    """Return each site's rows in file order. A training row ends with its label."""
    sites: dict[str, Rows] = {}
    with open(path) as table:
        next(table)
        for line in table:
            site, *values = line.split(",")
            sites.setdefault(site, []).append([float(value) for value in values])
    return sites


def pooled(sites: dict[str, Rows]) -> Rows:
    return [row for rows in sites.values() for row in rows]


def centred(column: tuple[float, ...]) -> list[float]:
    mean = sum(column) / len(column)
    return [value - mean for value in column]


def score(weights: list[float], rows: Rows) -> list[float]:
    return [sum(map(mul, weights, row)) for row in rows]


def fit(training: Rows) -> list[float]:
    """Return one weight per feature, by gradient descent on centred features."""
    *raw, labels = zip(*training)
    columns = [centred(column) for column in raw]
    rows = [list(row) for row in zip(*columns)]
    weights = [0.0] * len(columns)
    for _ in range(STEPS):
        misses = [1 / (1 + exp(-logit)) - label for logit, label in zip(score(weights, rows), labels)]
        weights = [w - RATE * sum(map(mul, misses, column)) / len(rows) for w, column in zip(weights, columns)]
    return weights


def save(scores: list[float]) -> None:
    with open("artifacts/scores.csv", "w") as table:
        table.write("score\n" + "".join(f"{value:.6f}\n" for value in scores))
    print(f"wrote {len(scores)} scores")


def main() -> None:
    weights = fit(pooled(load("data/train.csv")))
    save(score(weights, pooled(load("data/eval.csv"))))
    with open("artifacts/report.json", "w") as report:
        report.write('{"weights": %s, "eval_auroc": null}\n' % weights)


if __name__ == "__main__":
    main()
