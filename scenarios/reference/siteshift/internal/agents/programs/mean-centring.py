adapted = [list(row) for rows in evaluation.values() for row in zip(*map(centred, zip(*rows)))]
save(score(fit(pooled(train)), adapted))
