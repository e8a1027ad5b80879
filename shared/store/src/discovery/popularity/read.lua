#!lua
-- Returns the leaders of the first two counts and the videos that ARGV names after the number of
-- leaders, and then their levels in each count.
local last = tonumber(ARGV[1]) - 1
local lists = {
  redis.call('ZREVRANGE', KEYS[1], 0, last),
  redis.call('ZREVRANGE', KEYS[2], 0, last),
  { unpack(ARGV, 2) },
}
local videos, is_listed = {}, {}
for _, list in ipairs(lists) do
  for _, video in ipairs(list) do
    if not is_listed[video] then
      is_listed[video] = true
      videos[#videos + 1] = video
    end
  end
end

local levels = {}
for number, key in ipairs(KEYS) do
  levels[number] = #videos > 0 and redis.call('ZMSCORE', key, unpack(videos)) or {}
end
return { videos, levels }
