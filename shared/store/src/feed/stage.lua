#!lua
-- Adds chunks to a queue that is being built. It is a script so that the key always has an expiry.
redis.call('HSET', KEYS[1], unpack(ARGV, 2))
redis.call('PEXPIRE', KEYS[1], ARGV[1])
