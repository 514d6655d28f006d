-- The rest of maxmemory is left to others, such as n8n's queue, and to finishing the stored events.
local USABLE_PART = 0.8

-- NEVER where there is no limit, or the user may not ask. The server's own refusal is then the bound.
local function read_room()
	local info = redis.pcall('INFO', 'memory')
	if type(info) ~= 'string' then return NEVER end
	local function field(name) return tonumber(string.match(info, '\n' .. name .. ':(%d+)')) or 0 end
	if field('maxmemory') == 0 then return NEVER end
	return field('maxmemory') * USABLE_PART - field('used_memory') + field('mem_not_counted_for_evict')
end

local function weight_of(records, bytes)
	return math.ceil(records * WEIGHT.perRecord + bytes * WEIGHT.perByte)
end

-- Read once for all the adds of a call.
local room

-- Gives the bytes that are lacking, or takes this many from the room and gives 0.
local function take_room(bytes)
	if input.skipsMemory then return 0 end
	room = room or read_room()
	if room < bytes then return math.ceil(bytes - room) end
	room = room - bytes
	-- Tells the caller that it need not ask again soon.
	if room == NEVER then reply[2] = 'unlimited' end
	return 0
end

-- As `write`, but gives nil where the server is out of memory.
local function write_unless_full(...)
	local result = redis.pcall(...)
	if type(result) == 'table' and result.err then
		if string.find(result.err, 'OOM') then return nil end
		error(result)
	end
	has_written = true
	return result
end

function operations.room()
	return take_room(weight_of(1, input.bytes))
end
