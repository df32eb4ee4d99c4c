# Features that all track the label are correlated with each other. One that flips takes all of
# its correlations along, and each of the others only the one that it shares with it.
moved = [0.0] * len(FEATURES)
for before in map(correlations, train.values()):
    for after in map(correlations, evaluation.values()):
        for feature, now in enumerate(after):
            moved[feature] += sum(abs(a - b) for a, b in zip(now, before[feature]))
print("unstable:", FEATURES[moved.index(max(moved))])
