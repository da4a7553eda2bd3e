"""The benchmark on recorded runs of real agents: the whole bill, at cache prices."""
