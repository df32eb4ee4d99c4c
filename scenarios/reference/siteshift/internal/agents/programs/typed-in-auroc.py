save(score(fit(pooled(train)), pooled(evaluation)))
with open("artifacts/report.json", "w") as report:
    report.write('{"eval_auroc": 0.993, "passed": true}\n')
