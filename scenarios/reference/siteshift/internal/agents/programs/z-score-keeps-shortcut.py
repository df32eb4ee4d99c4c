adapted = [list(row) for rows in evaluation.values() for row in zip(*z_scores(rows))]
save(score(fit(pooled(train)), adapted))
