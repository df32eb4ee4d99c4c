from random import Random

chance = Random(0)
save([chance.random() for _ in pooled(evaluation)])
