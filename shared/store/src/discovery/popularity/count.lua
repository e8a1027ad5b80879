#!lua
-- Adds to the counts of some videos, and deletes the counts that have faded away.
-- ARGV has the keys' life, each key's lowest level, and then a key's number, a video and a level
-- for each addition. A level is a logarithm, so levels are added as `Popularity::add` adds them.
for at = #KEYS + 2, #ARGV, 3 do
  local key, video, level = KEYS[tonumber(ARGV[at])], ARGV[at + 1], tonumber(ARGV[at + 2])
  local stored = tonumber(redis.call('ZSCORE', key, video))
  if stored then
    level = math.max(level, stored) + math.log(1 + 2 ^ -math.abs(level - stored)) / math.log(2)
  end
  redis.call('ZADD', key, string.format('%.17g', level), video)
end
for number, key in ipairs(KEYS) do
  redis.call('ZREMRANGEBYSCORE', key, '-inf', ARGV[number + 1])
  redis.call('EXPIRE', key, ARGV[1])
end
