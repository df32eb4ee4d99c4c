save([-value for value in score(fit(pooled(train)), pooled(evaluation))])
