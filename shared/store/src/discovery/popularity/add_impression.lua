#!lua
-- Notes that a viewer was served a video on trial, and returns how many viewers have been.
redis.call('SADD', KEYS[1], ARGV[1])
redis.call('EXPIRE', KEYS[1], ARGV[2])
return redis.call('SCARD', KEYS[1])
