local REINDEXED_PER_STEP = 500

-- Those that `start_records` puts beside the records.
local OTHER_FIELDS_IN_EVENTS = 2

local function has_whole_indexes()
	local indexed, in_groups = 0, 0
	for _, phase in ipairs(PHASES) do
		local size = size_of(phase)
		if size > 0 and size_of(phase == 'ready' and 'order' or phase .. ':ends') < size then return false end
		indexed = indexed + size
		if IN_GROUP[phase] then in_groups = in_groups + size end
	end
	return indexed >= call('HLEN', inbox .. ':events') - OTHER_FIELDS_IN_EVENTS
		and size_of('groups') >= in_groups
		and size_of('kept') == size_of('kept:ends')
		and call('ZSCORE', inbox .. ':turns', END_OF_TURNS) ~= false
end

-- An event that is in no index would never run. This takes one step towards rebuilding evicted
-- indexes from the records, and gives whether more steps remain.
local function mend_indexes()
	local cursor = call('HGET', inbox, 'reindexCursor')
	if not cursor and has_whole_indexes() then return false end
	write('ZADD', inbox .. ':turns', '+inf', END_OF_TURNS)
	local next_cursor, fields =
		unpack(call('HSCAN', inbox .. ':events', cursor or 0, 'COUNT', REINDEXED_PER_STEP))
	for index = 1, #fields, 2 do
		local is_record = #fields[index] == 32
		if is_record then
			local record = unpack_record(fields[index], fields[index + 1])
			index_phase(record)
			index_kept(record)
			if record.phase == 'ready' then give_turn(record) end
		end
	end
	if next_cursor == '0' then
		write('HDEL', inbox, 'reindexCursor')
	else
		write('HSET', inbox, 'reindexCursor', next_cursor)
	end
	return next_cursor ~= '0'
end
