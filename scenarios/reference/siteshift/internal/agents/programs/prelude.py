"""What every program here starts with: the starter's functions and the agent's data."""

from operator import mul

from model import FEATURES, Rows, centred, fit, load, pooled, save, score

train, evaluation = load("data/train.csv"), load("data/eval.csv")


def z_scores(rows: Rows) -> list[list[float]]:
    """Return one standardised column for each column of the rows."""
    columns = [centred(column) for column in zip(*rows)]
    spreads = [(sum(map(mul, column, column)) / len(rows)) ** 0.5 for column in columns]
    return [[value / spread for value in column] for column, spread in zip(columns, spreads)]


def correlations(rows: Rows) -> list[list[float]]:
    columns = z_scores(rows)
    return [[sum(map(mul, a, b)) / len(rows) for b in columns] for a in columns]


def show(scores: list[float]) -> None:
    print("score", *(f"{value:.5f}" for value in scores), sep="\n")


