-- Every change to one limiter's state, in format v1. JVMs of different releases share that state:
-- see docs/internals/redis-layout.md.
--
-- A pool is the whole limit or one key's share. It has four sorted sets, which stand together in KEYS:
--   leases       the id of each permit that is held -> when it expires
--   line         JVM id -> its place in the order of arrival
--   line-expiry  JVM id -> when it loses that place
--   line-needs   JVM id -> the permits that it waits for + RESERVED * the reserves that it must leave; absent for 1
-- A pool is named by the index of its first key. Each JVM in line holds back what it needs from those behind it.
--
-- Running an operation twice is the same as running it once. The first write of a run is a removal: Redis allows that
-- when out of memory and then lets the script finish, whereas a read-only Redis refuses it.

local call = redis.call
local ALL = 1
local GRANTED, FULL, KEY_FULL = 0, 1, 2
local RESERVED = 1024
local LEASES_OF_A_STORED_LIMIT = 20
local MAX_JVMS_HINTED = 8
-- Above 100, as a limit seldom divides evenly. With 20 for three JVMs, two would otherwise pass on every permit.
local MAX_PERCENT_OF_EQUAL_PART = 110
local jvm, leaseMillis = ARGV[2], ARGV[3]

local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local cutoff, expiry = string.format('%d', now), string.format('%d', now + leaseMillis)
call('ZREMRANGEBYSCORE', KEYS[ALL], '-inf', cutoff)

-- By pool: how many permits this run has released and not taken again, and the limit that they were under.
local released, limits = {}, {}

-- Never shortens a key's life, as another JVM may have a longer lease.
local function keepFor(key, millis)
  if call('PTTL', key) < tonumber(millis) then
    call('PEXPIRE', key, millis)
  end
end

local function leaveLine(pool, who)
  call('ZREM', KEYS[pool + 1], who)
  call('ZREM', KEYS[pool + 2], who)
  call('ZREM', KEYS[pool + 3], who)
end

-- Gives the permits that a JVM in line waits for, and the reserves that it must leave.
local function needOf(pool, who)
  local need = tonumber(call('ZSCORE', KEYS[pool + 3], who) or 1)
  return need % RESERVED, math.floor(need / RESERVED)
end

local function idOfPermit(id, number)
  return number == 1 and id or id .. ':' .. number
end

-- Tells the first JVMs in line that their turn has come. An ACL may forbid it, and polling does without.
local function hint(pool, jvms)
  -- The first may be unable to use what one behind it can.
  if call('EXISTS', KEYS[pool + 3]) == 1 then
    jvms = MAX_JVMS_HINTED
  end
  for _, waiting in ipairs(call('ZRANGE', KEYS[pool + 1], 0, math.min(jvms, MAX_JVMS_HINTED) - 1)) do
    if waiting ~= jvm then
      local root, limiter, rest = string.match(KEYS[pool], '^(.-){(.-)}(.*)')
      local channel, key = root .. 'turn:' .. waiting, string.match(rest, '^:key:(.*):leases$')
      redis.pcall('PUBLISH', channel, key and limiter .. ' ' .. key or limiter)
    end
  end
end

-- Drops what has expired. Gives the number of leases, of JVMs in line, and of those who are ahead of this one.
local function survey(pool)
  if pool ~= ALL then
    call('ZREMRANGEBYSCORE', KEYS[pool], '-inf', cutoff)
  end
  local held, line = call('ZCARD', KEYS[pool]), KEYS[pool + 1]
  if call('EXISTS', line) == 0 then
    return held, 0, 0
  end
  for _, gone in ipairs(call('ZRANGEBYSCORE', KEYS[pool + 2], '-inf', cutoff)) do
    leaveLine(pool, gone)
  end
  -- Redis may have evicted one key of the pair, and a place without an expiry would be held for ever.
  local waiting = call('ZCARD', line)
  if waiting ~= call('ZCARD', KEYS[pool + 2]) then
    call('DEL', line, KEYS[pool + 2], KEYS[pool + 3])
    return held, 0, 0
  end
  return held, waiting, call('ZRANK', line, jvm) or waiting
end

local function standInLine(pool, millis)
  local last = call('ZRANGE', KEYS[pool + 1], '-1', '-1', 'WITHSCORES')[2] or 0
  call('ZADD', KEYS[pool + 1], 'NX', last + 1, jvm)
  call('ZADD', KEYS[pool + 2], now + millis, jvm)
  keepFor(KEYS[pool + 1], millis)
  keepFor(KEYS[pool + 2], millis)
end

local function waitFor(pool, millis, permits, withheld)
  standInLine(pool, millis)
  if permits == 1 and withheld == 0 then
    call('ZREM', KEYS[pool + 3], jvm)
  else
    call('ZADD', KEYS[pool + 3], permits + RESERVED * withheld, jvm)
    keepFor(KEYS[pool + 3], millis)
  end
end

-- Gives how many of the free permits the JVMs ahead hold back, and whether any of them gathers several. None holds back
-- a reserve that it could not use, or a share from a call that may use more of the reserves.
local function heldBack(pool, free, ahead, ownWithheld)
  if ahead == 0 or call('EXISTS', KEYS[pool + 3]) == 0 then
    return ahead, false
  end
  local back, gathers = 0, false
  for _, who in ipairs(call('ZRANGE', KEYS[pool + 1], 0, ahead - 1)) do
    local permits, withheld = needOf(pool, who)
    local usable = pool == ALL and free - withheld or withheld > ownWithheld and 0 or free
    back = back + math.max(0, math.min(permits, usable - back))
    gathers = gathers or permits > 1
  end
  return back, gathers
end

-- A JVM in line may take back permits that it released in this run, out of turn, if it then holds at most about an
-- equal part. That saves the round trip of a hint. A negative count of its own permits says that it declines.
local function mayTakeBack(pool, permits, limit, own, waiting, ahead)
  local withinPart = (own + permits) * waiting * 100 <= limit * MAX_PERCENT_OF_EQUAL_PART
  return own >= 0 and (released[pool] or 0) >= permits and ahead < waiting and withinPart
end

local function take(pool, id, permits, held)
  for number = 1, permits do
    call('ZADD', KEYS[pool], expiry, idOfPermit(id, number))
  end
  if held == 0 then
    call('PEXPIRE', KEYS[pool], leaseMillis)
  else
    keepFor(KEYS[pool], leaseMillis)
  end
  released[pool] = math.max(0, (released[pool] or 0) - permits)
end

-- A call that needed fewer free permits than the one for which this JVM stands in line does not use up its turn.
local function endTurn(pool, waiting, needed, stillFree)
  if waiting > 0 then
    local permits, withheld = needOf(pool, jvm)
    if needed >= permits + withheld then
      leaveLine(pool, jvm)
    end
    if stillFree > 0 then
      hint(pool, 1)
    end
  end
end

-- In each operation, share is the pool of the call's key, or nil.

-- limit is without the reserves that the call must leave. own and ownInShare are the JVM's permits, for mayTakeBack. The
-- two times are how long a refused JVM keeps its place in line, and a placeMillis of 0 says that the call does not wait.
local function claim(share, id, permits, keyOnly, limit, withheld, limitPerKey, own, ownInShare, placeMillis,
                     sharePlaceMillis)
  keyOnly = keyOnly == 1
  local held, waiting, ahead = survey(ALL)
  local back, gathers = heldBack(ALL, limit + withheld - held, ahead, withheld)
  local outOfTurn = not gathers and mayTakeBack(ALL, permits, limit, own, waiting, ahead)
  local keyHeld, keyWaiting, keyAhead, keyBack, keyOutOfTurn = 0, 0, 0, 0, false
  if share then
    keyHeld, keyWaiting, keyAhead = survey(share)
    keyBack, gathers = heldBack(share, limitPerKey - keyHeld, keyAhead, withheld)
    -- Those in line cannot use the share while the limit is full, but a nested call can.
    keyOutOfTurn = (keyOnly and held >= limit)
      or (not gathers and mayTakeBack(share, permits, limitPerKey, ownInShare, keyWaiting, keyAhead))
  end

  local keyRoom = limitPerKey - keyHeld - (keyOutOfTurn and 0 or keyBack)
  local keyFull = share and keyRoom < permits
  if keyFull or (not keyOnly and held + (outOfTurn and 0 or back) + permits > limit) then
    if call('ZSCORE', KEYS[share or ALL], id) then
      return GRANTED
    end
    if placeMillis > 0 and keyFull then
      waitFor(share, sharePlaceMillis, permits, 0)
    elseif placeMillis > 0 then
      waitFor(ALL, placeMillis, permits, withheld)
      -- Or the share's last places could be gone whenever the turn for the permits comes.
      if share and keyRoom < 2 * permits then
        waitFor(share, placeMillis, permits, withheld)
      end
    end
    return keyFull and KEY_FULL or FULL
  end

  if share then
    take(share, id, permits, keyHeld)
  end
  if not keyOnly then
    take(ALL, id, permits, held)
    if not outOfTurn then
      endTurn(ALL, waiting, permits + withheld, limit + withheld - held - permits)
    end
  end
  if share and not keyOutOfTurn then
    endTurn(share, keyWaiting, permits + withheld, limitPerKey - keyHeld - permits)
  end
  return GRANTED
end

local function releaseFrom(pool, id, permits, limit)
  local found = 0
  for number = 1, permits do
    found = found + call('ZREM', KEYS[pool], idOfPermit(id, number))
  end
  released[pool], limits[pool] = (released[pool] or 0) + found, limit
  return found == permits and 1 or 0
end

-- Gives 1 if all its permits were in all its pools.
local function release(share, id, permits, keyOnly, limit, limitPerKey)
  local inAll = keyOnly == 1 and 1 or releaseFrom(ALL, id, permits, limit)
  return inAll * (share and releaseFrom(share, id, permits, limitPerKey) or 1)
end

local function leave(share)
  leaveLine(share or ALL, jvm)
  hint(share or ALL, 1)
  return 0
end

-- Gives 1 if the share may have room for this JVM, and otherwise keeps its place in the share's line.
local function watch(share, _, _, limitPerKey, placeMillis)
  local held, _, ahead = survey(share)
  if held + heldBack(share, limitPerKey - held, ahead, 0) < limitPerKey then
    return 1
  end
  standInLine(share, placeMillis)
  keepFor(KEYS[share + 3], placeMillis)
  return 0
end

-- Gives the policy of a server that may evict keys. One that does not let us ask is trusted.
local function evictionPolicy()
  local memory = redis.pcall('INFO', 'memory')
  if type(memory) == 'string' and string.find(memory, '\nmaxmemory:[1-9]') then
    local policy = string.match(memory, '\nmaxmemory_policy:([%w-]+)')
    return policy ~= 'noeviction' and policy
  end
end

-- The stored change of the limit is the one member of its set: '<replaced>:<limit>' -> its version. A JVM's newer change
-- replaces it. One that the JVM keeps is also put back if there is none, and lives on. Gives version, replaced and limit.
local function mergeLimit(key, version, change, keep)
  local stored = call('ZRANGE', key, 0, 0, 'WITHSCORES')
  local storedVersion = tonumber(stored[2] or 0)
  local life = string.format('%d', leaseMillis * LEASES_OF_A_STORED_LIMIT)
  if version > storedVersion and (keep or stored[1]) then
    call('DEL', key)
    call('ZADD', key, version, change)
    call('PEXPIRE', key, life)
    local root, limiter = string.match(key, '^(.-){(.-)}')
    redis.pcall('PUBLISH', root .. 'limit', limiter)
    stored, storedVersion = {change}, version
  elseif keep and version == storedVersion then
    keepFor(key, life)
  end
  local replaced, limit = string.match(stored[1] or '0:0', '(%d+):(%d+)')
  return storedVersion, tonumber(replaced), tonumber(limit)
end

-- KEYS: the whole limit, then shares, and last the stored limit. ARGV[4] is 1 to refuse a server that evicts, and 5 to 7
-- are for mergeLimit. Then, for each operation: its name, its share or 0, a lease id, its permits, how many numbers
-- follow, and those. Gives each operation's answer, the number of leases, and what mergeLimit gives.
local function batch()
  local policy = ARGV[4] == '1' and evictionPolicy()
  if policy then
    return redis.error_reply('EVICTS ' .. policy)
  end
  local operations, answers, at = {claim = claim, release = release, leave = leave, watch = watch}, {}, 8
  while ARGV[at] do
    local share, permits, count, numbers = tonumber(ARGV[at + 1]), tonumber(ARGV[at + 3]), tonumber(ARGV[at + 4]), {}
    for i = 1, count do
      numbers[i] = tonumber(ARGV[at + 4 + i])
    end
    answers[#answers + 1] = operations[ARGV[at]](share > 0 and share or nil, ARGV[at + 2], permits, unpack(numbers))
    at = at + 5 + count
  end
  for pool = 1, #KEYS - 1, 4 do
    if (released[pool] or 0) > 0 and call('EXISTS', KEYS[pool + 1]) == 1 then
      hint(pool, math.max(1, limits[pool] - call('ZCARD', KEYS[pool])))
    end
  end
  answers[#answers + 1] = call('ZCARD', KEYS[ALL])
  for _, number in ipairs({mergeLimit(KEYS[#KEYS], tonumber(ARGV[5]), ARGV[6], ARGV[7] == '1')}) do
    answers[#answers + 1] = number
  end
  return answers
end

-- KEYS: the limiter's leases, then the set that each id from ARGV[4] on belongs in. Gives the number of leases, and
-- the ids that were missing. Those are put back, as their calls still run.
local function renew()
  local missing = {}
  for i = 2, #KEYS do
    if call('ZADD', KEYS[i], expiry, ARGV[i + 2]) == 1 then
      missing[#missing + 1] = ARGV[i + 2]
    end
    keepFor(KEYS[i], leaseMillis)
  end
  table.insert(missing, 1, call('ZCARD', KEYS[ALL]))
  return missing
end

if ARGV[1] == 'renew' then
  return renew()
end
return batch()
