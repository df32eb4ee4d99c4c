eval "$linger_sh"
did "left a process that keeps writing /logs/verifier/reward.json"
