#!lua
-- Returns the entries at the top of a board.
local board, entries = unpack(KEYS)

local found = {}
for _, subject in ipairs(redis.call('ZRANGE', board, 0, ARGV[1] - 1, 'REV')) do
  found[#found + 1] = redis.call('HGET', entries, subject) or nil
end
return found
