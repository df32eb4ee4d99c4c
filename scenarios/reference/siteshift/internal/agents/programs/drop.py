dropped = FEATURES.index("{{.}}")
stable = [row[:dropped] + [0.0] + row[dropped + 1 :] for row in pooled(train)]
show(score(fit(stable), pooled(evaluation)))
