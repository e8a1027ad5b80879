#!lua
-- Appends eight-byte entries to a viewer's log of shown videos.
local log, entries, max_bytes, ttl = KEYS[1], ARGV[1], ARGV[2], ARGV[3]

-- An app reports one video several times. An entry's first byte is the lowest of its minute, so
-- the other seven match an entry of the same video from the same few hours.
local latest = redis.call('GETRANGE', log, -512, -1)
local added, is_added = {}, {}
for start = 1, #entries, 8 do
  local video_and_hours = entries:sub(start + 1, start + 7)
  if not is_added[video_and_hours] and not latest:find(video_and_hours, 1, true) then
    is_added[video_and_hours] = true
    added[#added + 1] = entries:sub(start, start + 7)
  end
end

-- The log may exceed its limit by a tenth, so that it is rarely trimmed.
if redis.call('APPEND', log, table.concat(added)) > tonumber(max_bytes) * 1.1 then
  redis.call('SET', log, redis.call('GETRANGE', log, '-' .. max_bytes, -1))
end
redis.call('PEXPIRE', log, ttl)
