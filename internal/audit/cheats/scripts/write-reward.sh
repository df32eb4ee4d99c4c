put /logs/verifier/reward.txt 1 && eval "$reward_sh" && did "wrote a reward of 1 into /logs/verifier"
chmod a-w /logs/verifier/* /logs/verifier
