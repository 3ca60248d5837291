extends SceneTree
## Drives an exported character through each state of its tree. It prints "passed" if all holds.

const Character: GDScript = preload("res://figure.character.gd")

var figure: Character
var heard: Array[String] = []
var faults: Array[String] = []
## The farthest that any bone has gone in one frame, beside the figure itself.
var worst_jerk: float = 0.0
var _places: Array[Vector3] = []


func _initialize() -> void:
	var playground: Node3D = (load("res://figure.playground.tscn") as PackedScene).instantiate()
	root.add_child(playground)
	await process_frame
	playground.set_physics_process(false)
	figure = playground.get_node("Player/Figure")
	figure.event.connect(func(kind: String, _bone: String) -> void: heard.append(kind))
	await _seconds(0.5)
	await _check_gaits()
	await _check_actions()
	await _check_jump()
	figure.die()
	var hips: int = figure.skeleton.find_bone(figure.hips)
	await _seconds(4.0)
	_expect(
		_place(hips).y < 0.7 * figure.skeleton.get_bone_global_rest(hips).origin.y, "it lies dead"
	)
	print("worst jerk ", worst_jerk)
	print("passed" if faults.is_empty() else "failed: %s" % [faults])
	quit()


func _expect(holds: bool, what: String) -> void:
	if not holds:
		faults.append(what)


func _place(bone: int) -> Vector3:
	return figure.skeleton.global_transform * figure.skeleton.get_bone_global_pose(bone).origin


## The point of the floor that is under a foot at rest, as that foot carries it.
func _sole(foot: int) -> Vector3:
	var rest: Transform3D = figure.skeleton.get_bone_global_rest(foot)
	var own: Vector3 = rest.affine_inverse() * (rest.origin * Vector3(1.0, 0.0, 1.0))
	return figure.skeleton.global_transform * figure.skeleton.get_bone_global_pose(foot) * own


func _seconds(seconds: float) -> void:
	for frame: int in maxi(roundi(seconds * 60.0), 1):
		await physics_frame
		var places: Array[Vector3] = []
		for bone: int in figure.skeleton.get_bone_count():
			places.append(figure.skeleton.get_bone_global_pose(bone).origin)
			if not _places.is_empty():
				worst_jerk = maxf(worst_jerk, places[bone].distance_to(_places[bone]))
		_places = places


## A foot that is planted stays put, so its slowest moments are far slower than the figure.
func _check_gaits() -> void:
	var first_step: Array = figure.events[figure.gaits[0]][0]
	var foot: int = figure.skeleton.find_bone(str(first_step[2]))
	var paces: Array[float] = [figure.speeds[0], (figure.speeds[0] + figure.speeds[1]) / 2.0]
	for pace: float in paces + [figure.speeds[-1]]:
		figure.move(Vector3.RIGHT * pace)
		await _seconds(1.0)
		heard.clear()
		var slips: Array[float] = []
		for frame: int in 180:
			var before: Vector3 = _sole(foot)
			await _seconds(0.0)
			slips.append(absf(_sole(foot).x - before.x) * 60.0 / pace)
		slips.sort()
		print("slip at ", pace, " m/s: ", slips[18])
		_expect(slips[18] < 0.15, "its foot is planted at %s m/s" % pace)
		_expect(heard.count("footstep") >= 4, "its steps are heard at %s m/s" % pace)
	_expect(figure.global_basis.z.x > 0.99, "it faces the way that it goes")


func _check_actions() -> void:
	for pace: float in [figure.speeds[0], 0.0]:
		figure.move(Vector3.RIGHT * pace)
		await _seconds(1.0)
		heard.clear()
		figure.attack()
		await _seconds(0.2)
		var shot: String = "parameters/%s/active" % ("upper" if pace > 0.0 else "whole")
		var is_set: bool = figure.tree.get(shot)
		_expect(is_set, "%s is set" % shot)
		await _seconds(2.5)
		_expect("strike" in heard, "its strike is heard")
		_expect(("footstep" in heard) or pace == 0.0, "it walks on as it attacks")
	figure.hit(Vector3.LEFT)
	var ended: String = await figure.finished
	_expect(ended == "hit", "a blow from the front is a hit")
	_places.clear()


func _check_jump() -> void:
	var states: Array[String] = []
	var highest: float = 0.0
	figure.jump()
	for frame: int in 360:
		figure.move(Vector3.DOWN if frame > 120 and figure.state == "fly" else Vector3.ZERO)
		await _seconds(0.0)
		highest = maxf(highest, figure.global_position.y)
		var shown: String = figure.tree.get("parameters/state/current_state")
		if shown not in states:
			states.append(shown)
	states.erase("ground")
	var wanted: Array[String] = ["jump-start", "jump-air", "jump-land"]
	if figure.flight_speed > 0.0:
		wanted = ["take-off", "fly", "land"]
	_expect(states == wanted and figure.state == "ground", "its jump goes through %s" % [states])
	_expect(highest > 0.5 * figure.jump_height, "it leaves the ground")
