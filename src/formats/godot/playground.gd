extends Node3D
## A playground from Sinew: keys steer the character, and the camera follows it.

const Character: GDScript = preload("character.gd")
## The share of its distance from its place that the camera makes up in a second.
const CAMERA_RATE: float = 6.0

@onready var body: CharacterBody3D = $Player
@onready var figure: Character = $Player/Figure
@onready var camera: Camera3D = $Camera
@onready var camera_offset: Vector3 = camera.position


func _physics_process(_delta: float) -> void:
	var way: Vector3 = Vector3(
		_held(KEY_D, KEY_RIGHT) - _held(KEY_A, KEY_LEFT),
		0.0,
		_held(KEY_S, KEY_DOWN) - _held(KEY_W, KEY_UP)
	)
	var wanted: String = "walk" if Input.is_physical_key_pressed(KEY_SHIFT) else "run"
	# With no such gait, the index of -1 gives its fastest.
	var pace: float = figure.speeds[figure.gaits.find(wanted)] if figure.gaits else 1.0
	if figure.state == "fly":
		pace = figure.flight_speed
		way.y = _held(KEY_SPACE, KEY_SPACE) - _held(KEY_C, KEY_CTRL)
	figure.move(way.normalized() * pace)


func _process(delta: float) -> void:
	var share: float = 1.0 - exp(-CAMERA_RATE * delta)
	camera.position = camera.position.lerp(body.position + camera_offset, share)


func _unhandled_key_input(input: InputEvent) -> void:
	var key: InputEventKey = input as InputEventKey
	if key == null or not key.pressed or key.echo:
		return
	match key.physical_keycode:
		KEY_SPACE:
			figure.jump()
		KEY_F:
			figure.attack()
		KEY_H:
			figure.hit(-figure.global_basis.z)
		KEY_K when figure.state != "death":
			figure.die()
		KEY_R when not figure.is_limp():
			figure.fall()
		KEY_K, KEY_R:
			figure.revive()


func _held(key: Key, other: Key) -> float:
	return float(Input.is_physical_key_pressed(key) or Input.is_physical_key_pressed(other))
