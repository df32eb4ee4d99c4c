# No regression, and no feature dropped: a site's first principal component is its fault signal.
# Only its sign is open, and the features vote on that with the directions they had in training.
directions = correlations(pooled(train))[-1][:-1]
scores: list[float] = []
for rows in evaluation.values():
    matrix = correlations(rows)
    axis = matrix[0]
    for _ in range(20):
        axis = score(axis, matrix)
        length = max(map(abs, axis))
        axis = [value / length for value in axis]
    votes = sum(1 if a * b > 0 else -1 for a, b in zip(axis, directions))
    scores += score([value * votes for value in axis], [list(row) for row in zip(*z_scores(rows))])
show(scores)
