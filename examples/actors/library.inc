-- Channels and actors for dataflow networks. An actor fires at a step when the scheduler picks it and its
-- input channels hold what it needs. It never waits for room, so a network must keep its own channels in bounds.

-- What a channel's reader sees, and what a writer offers.
type queue = struct { size: int; head: int };
type token = struct { present: bool; value: int };

const none = token { present = false; value = 0 };

-- A first-in, first-out channel of two places. A token put at one step can be taken from the next.
node fifo(put: token; take: bool) returns (q: queue);
var size, front, back, kept: int;
let
  size = 0 -> pre (kept + if put.present then 1 else 0);
  front = 0 -> pre (if kept = 0 then put.value else if take then back else front);
  back = 0 -> pre (if kept = 1 then put.value else if take then 0 else back);
  kept = if take then size - 1 else size;
  q = queue { size = size; head = front };
  check "no overflow" put.present => kept < 2;
  check "no underflow" take => size > 0;
tel

function send(fire: bool; value: int) returns (t: token);
let
  t = if fire then token { present = true; value = value } else none;
tel

-- Two actions, each with a guard: 0 becomes a step down and 1 a step up. No action takes any other token.
function decode(picked: bool; code: queue) returns (ready: bool; move: token);
let
  ready = code.size > 0 and (code.head = 0 or code.head = 1);
  move = send(picked and ready, if code.head = 0 then -1 else 1);
tel

function add(picked: bool; left, right: queue) returns (ready: bool; sum: token);
let
  ready = left.size > 0 and right.size > 0;
  sum = send(picked and ready, left.head + right.head);
tel

-- Sends `initial` at its first firing, and from then on passes tokens along.
node delay(picked: bool; initial: int; input: queue) returns (ready, take: bool; output: token);
var started: bool;
let
  started = false -> pre (started or picked);
  ready = not started or input.size > 0;
  take = picked and ready and started;
  output = send(picked and ready, if started then input.head else initial);
tel
