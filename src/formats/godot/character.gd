extends "ragdoll.gd"
## A character from Sinew. [method move], [method jump], [method attack], [method hit] and
## [method die] drive its [AnimationTree]. Under a [CharacterBody3D] it moves that body, and
## otherwise it moves itself over level ground.

## A clip has reached a footstep, a strike, a release, a take-off or a landing.
signal event(kind: String, bone: String)
## What [method attack], [method hit] or [method play] began is over.
signal finished(move: String)

## Below this share of its slowest gait's speed it stands.
const STANDING: float = 0.05
## Seconds for which a jump may still start after the ground has ended.
const LEDGE_SECONDS: float = 0.15

## The clip of each move, such as "attack-2".
@export var moves: Dictionary = {}
## For each move, its events: the time, the kind and the bone.
@export var events: Dictionary = {}
## The moves of the blend space, slowest first.
@export var gaits: PackedStringArray = []
## Their ground speeds, in metres a second.
@export var speeds: PackedFloat32Array = []
## The speed of its flight, in metres a second. It is zero if it has none.
@export var flight_speed: float = 0.0
## In metres.
@export var jump_height: float = 0.8
## The time that it takes to reach its fastest gait, or to stop from it.
@export var seconds_to_speed: float = 0.45
## In radians a second.
@export var turn_rate: float = 7.0

## "ground", "jump-start", "jump-air", "jump-land", "take-off", "fly", "land" or "death".
var state: String = "ground"
## Along the way that it faces, in metres a second.
var speed: float = 0.0

var _wanted: Vector3 = Vector3.ZERO
var _climb: float = 0.0
var _ground_height: float = 0.0
var _seconds_aloft: float = 0.0
var _state_seconds: float = 0.0
## The share of a cycle that the gaits have reached.
var _phase: float = 0.0
var _action: String = ""
var _action_shot: String = ""
var _action_seconds: float = 0.0
var _attacks: int = 0

@onready var tree: AnimationTree = $AnimationTree


func _ready() -> void:
	super()
	# An action's clip is set in the tree, so each figure needs its own.
	tree.tree_root = tree.tree_root.duplicate(true)
	tree.active = true
	_ground_height = _mover().global_position.y
	_enter("ground")


func _physics_process(delta: float) -> void:
	if is_limp():
		return
	_steer(delta)
	_travel(delta)
	_advance_state(delta)
	_advance_gait(delta)
	_advance_action(delta)
	tree.advance(delta)


## Turns toward [param velocity], in metres a second in the world, and goes that fast until it
## is told otherwise. In flight it also climbs and dives.
func move(velocity: Vector3) -> void:
	_wanted = velocity


## Jumps, or if it is a flier takes off.
func jump() -> void:
	if state in ["ground", "jump-land"] and _seconds_aloft < LEDGE_SECONDS:
		if flight_speed > 0.0 and moves.has("take-off"):
			_enter("take-off")
		elif moves.has("jump-start") and speed < STANDING * _slowest():
			_enter("jump-start")
		else:
			_leave_ground()
	elif state == "jump-air" and flight_speed > 0.0:
		_enter("fly")


## Plays the next of its attacks, unless one is still going.
func attack() -> void:
	if _action.contains("attack"):
		return
	var known: Array = ["attack", "attack-2", "attack-3"].filter(_has_move)
	if state == "fly" and moves.has("fly-attack"):
		play("fly-attack")
	elif not known.is_empty():
		play(str(known[_attacks % known.size()]))
		_attacks += 1


## Flinches from a blow that travels along [param direction] in the world.
func hit(direction: Vector3 = Vector3.ZERO) -> void:
	var own: Vector3 = global_basis.inverse() * direction
	var side: String = "hit-back" if own.z > 0.0 else "hit"
	if absf(own.x) > absf(own.z):
		side = "hit-right" if own.x > 0.0 else "hit-left"
	play(side if moves.has(side) else "hit")


## Plays its death and stays down. With no such clip it goes limp.
func die() -> void:
	_end_action()
	if moves.has("death"):
		_enter("death")
	else:
		fall()


## Brings it back from [method die].
func revive() -> void:
	recover()
	_enter("ground")


## Plays one of [member moves] once. While it travels, only the upper body plays it.
func play(move_name: String) -> void:
	if state == "death" or not moves.has(move_name):
		return
	_end_action()
	var stands: bool = state == "ground" and _wanted.length() < STANDING * _slowest()
	_action_shot = "whole" if stands or move_name == "fly-attack" else "upper"
	var root: AnimationNodeBlendTree = tree.tree_root
	var clip: AnimationNodeAnimation = root.get_node(_action_shot + "-clip")
	clip.animation = moves[move_name]
	tree.set("parameters/%s/request" % _action_shot, AnimationNodeOneShot.ONE_SHOT_REQUEST_FIRE)
	_action = move_name
	_action_seconds = 0.0


func _has_move(move_name: String) -> bool:
	return moves.has(move_name)


func _slowest() -> float:
	return speeds[0] if not speeds.is_empty() else 1.0


func _length(move_name: String) -> float:
	return tree.get_animation(str(moves[move_name])).length if moves.has(move_name) else 0.0


## When its clip reaches an event of this kind, or else its end.
func _time_of(move_name: String, kind: String) -> float:
	for own: Array in events.get(move_name, []):
		if own[1] == kind:
			return own[0]
	return _length(move_name)


func _emit_events(move_name: String, from: float, to: float) -> void:
	for own: Array in events.get(move_name, []):
		if own[0] >= from and own[0] < to:
			event.emit(own[1], own[2])


func _enter(new_state: String) -> void:
	state = new_state
	_state_seconds = 0.0
	var shown: String = state if moves.has(state) else "ground"
	tree.set("parameters/state/transition_request", shown)


func _leave_ground() -> void:
	_climb = sqrt(2.0 * _gravity() * jump_height)
	_seconds_aloft = LEDGE_SECONDS
	_enter("jump-air")


func _gravity() -> float:
	return ProjectSettings.get_setting("physics/3d/default_gravity")


func _steer(delta: float) -> void:
	var level: Vector3 = Vector3(_wanted.x, 0.0, _wanted.z)
	var fastest: float = speeds[-1] if not speeds.is_empty() else 1.0
	# Its feet are planted in these.
	var is_busy: bool = state in ["death", "jump-start", "jump-land", "take-off", "land"]
	if is_busy or (state == "ground" and _action_shot == "whole"):
		level = Vector3.ZERO
	speed = move_toward(speed, level.length(), maxf(fastest, speed) * delta / seconds_to_speed)
	if not level.is_zero_approx():
		var off: float = global_basis.z.signed_angle_to(level, Vector3.UP)
		global_rotate(Vector3.UP, clampf(off, -turn_rate * delta, turn_rate * delta))


func _travel(delta: float) -> void:
	if state == "fly":
		_climb = move_toward(_climb, _wanted.y, _gravity() * delta)
	else:
		_climb -= _gravity() * delta
	var velocity: Vector3 = global_basis.z.normalized() * speed + Vector3.UP * _climb
	var body: CharacterBody3D = _mover() as CharacterBody3D
	var is_down: bool
	if body != null:
		body.velocity = velocity
		body.move_and_slide()
		is_down = body.is_on_floor()
		# Against a wall its legs must slow too.
		speed = minf(speed, body.get_real_velocity().length()) if body.is_on_wall() else speed
	else:
		_mover().global_position += velocity * delta
		is_down = _mover().global_position.y <= _ground_height
		_mover().global_position.y = maxf(_mover().global_position.y, _ground_height)
	_seconds_aloft = 0.0 if is_down else _seconds_aloft + delta
	_climb = 0.0 if is_down else _climb


func _advance_state(delta: float) -> void:
	if state not in ["ground", "fly"]:
		_emit_events(state, _state_seconds, _state_seconds + delta)
	_state_seconds += delta
	var is_over: bool = _state_seconds >= _length(state)
	var is_going: bool = Vector2(_wanted.x, _wanted.z).length() > STANDING * _slowest()
	match state:
		"ground" when _seconds_aloft > LEDGE_SECONDS:
			_enter("jump-air")
		"jump-start" when _state_seconds >= _time_of(state, "take-off"):
			_leave_ground()
		"jump-air" when _seconds_aloft == 0.0:
			_enter("ground" if is_going else "jump-land")
		"take-off" when _state_seconds >= _time_of(state, "take-off"):
			_leave_ground()
			_enter("fly")
		"fly" when _seconds_aloft == 0.0:
			_enter("ground" if is_going else "land")
		"jump-land", "land" when is_over or is_going:
			_enter("ground")
	if flight_speed > 0.0:
		tree.set("parameters/fly/blend_position", speed)


## Each gait is stretched to a second a cycle, so that blended ones keep in step. The cycles then
## play as fast as their blended stride must, for the feet not to slide.
func _advance_gait(delta: float) -> void:
	if gaits.is_empty():
		return
	var slower: int = clampi(speeds.bsearch(speed) - 1, 0, gaits.size() - 1)
	var faster: int = mini(slower + 1, gaits.size() - 1)
	var span: float = maxf(speeds[faster] - speeds[slower], 0.001)
	var share: float = clampf((speed - speeds[slower]) / span, 0.0, 1.0)
	var stride: float = lerpf(
		speeds[slower] * _length(gaits[slower]), speeds[faster] * _length(gaits[faster]), share
	)
	# Slower than its walk, it takes shorter steps at the same pace.
	var cycles: float = maxf(speed, speeds[0]) / stride
	tree.set("parameters/gaits/blend_position", speed)
	tree.set("parameters/cadence/scale", cycles)
	tree.set("parameters/ground/blend_amount", minf(speed / speeds[0], 1.0))
	var heard: String = gaits[faster if share > 0.5 else slower]
	var reached: float = _phase + cycles * delta
	if state == "ground" and speed > STANDING * speeds[0]:
		for lap: float in [0.0, 1.0]:
			_emit_events(heard, (_phase - lap) * _length(heard), (reached - lap) * _length(heard))
	_phase = fmod(reached, 1.0)


func _advance_action(delta: float) -> void:
	if _action.is_empty():
		return
	_action_seconds += delta
	_emit_events(_action, _action_seconds - delta, _action_seconds)
	if not _action.is_empty() and _action_seconds >= _length(_action):
		var ended: String = _action
		_action = ""
		_action_shot = ""
		finished.emit(ended)


func _end_action() -> void:
	if not _action.is_empty():
		var fade: int = AnimationNodeOneShot.ONE_SHOT_REQUEST_FADE_OUT
		tree.set("parameters/%s/request" % _action_shot, fade)
	_action = ""
	_action_shot = ""
