extends SceneTree
## Works the mannequin's exported scene through its script. It prints "passed" if all holds.

const Ragdoll: GDScript = preload("res://any folder/figure.ragdoll.gd")
const SCENE: PackedScene = preload("res://any folder/figure.tscn")
## The mannequin's knee bends from 0 to this many degrees. Godot may overshoot by the second.
const KNEE_LIMIT: float = 140.0
const KNEE_SLACK: float = 8.0

var _figure: Ragdoll
var _bones: Dictionary[String, Transform3D] = {}
var _has_failed: bool = false


func _initialize() -> void:
	var ground: StaticBody3D = StaticBody3D.new()
	var plane: CollisionShape3D = CollisionShape3D.new()
	plane.shape = WorldBoundaryShape3D.new()
	ground.add_child(plane)
	root.add_child(ground)
	var tests: Array[Callable] = [_falls_and_recovers, _one_arm_hangs, _a_knee_stops]
	for test: Callable in tests + [_a_pooled_knee_stops, _clips_travel, _a_clip_turns]:
		_figure = SCENE.instantiate()
		root.add_child(_figure)
		await _wait(1)
		_figure.skeleton.skeleton_updated.connect(_remember)
		_player().play("idle")
		await _wait(2)
		await test.call()
		_figure.free()
	print("failed" if _has_failed else "passed")
	quit()


func _falls_and_recovers() -> void:
	_figure.fall(Vector3(0.0, 0.0, -150.0), "chest")
	await _wait(240)
	var lying: Vector3 = _bones["hips"].origin
	_expect("the head's height on the floor", _bones["head"].origin.y, 0.0, 0.4)
	_expect("how far back it lies", lying.z, -3.0, -0.3)
	_figure.recover(0.5)
	await _wait(2)
	_expect("the jump as it recovers", _bones["hips"].origin.distance_to(lying), 0.0, 0.05)
	await _figure.recovered
	await _wait(2)
	var away: Vector3 = _bones["hips"].origin - lying
	_expect("the head's height once up", _bones["head"].origin.y, 1.5, 1.7)
	_expect("the way from where it lay", Vector2(away.x, away.z).length(), 0.0, 0.1)


func _one_arm_hangs() -> void:
	_player().play("wave")
	await _wait(50)
	_player().pause()
	var raised: float = _bones["rightHand"].origin.y
	_figure.go_limp([&"rightUpperArm"])
	await _wait(120)
	_expect("the hand's drop", raised - _bones["rightHand"].origin.y, 0.4, 1.3)
	_expect("the head's height", _bones["head"].origin.y, 1.5, 1.7)


func _a_knee_stops() -> void:
	_figure.position.y = 1.0
	await _wait(2)
	_figure.go_limp([&"leftLowerLeg"])
	for sign_of_push: float in [1.0, -1.0]:
		for step: int in 90:
			var along: Vector3 = _bone("leftLowerLeg", "leftFoot").normalized()
			var push: Vector3 = Vector3.RIGHT.cross(along) * sign_of_push
			_figure.body_of("leftLowerLeg").apply_central_impulse(push * 1.5)
			await _wait(1)
		var thigh: Vector3 = _bone("leftUpperLeg", "leftLowerLeg")
		var bend: float = thigh.signed_angle_to(_bone("leftLowerLeg", "leftFoot"), Vector3.RIGHT)
		var limit: float = KNEE_LIMIT if sign_of_push > 0.0 else 0.0
		_expect("the knee's bend", rad_to_deg(bend), limit - KNEE_SLACK, limit + KNEE_SLACK)


func _a_pooled_knee_stops() -> void:
	_player().play("run")
	_player().seek(0.45, true)
	await _wait(2)
	root.remove_child(_figure)
	root.add_child(_figure)
	_player().play("idle")
	await _a_knee_stops()


## A tree that plays one clip, with its root motion taken out.
func _tree_of(animation: StringName) -> AnimationTree:
	var clip: AnimationNodeAnimation = AnimationNodeAnimation.new()
	clip.animation = animation
	var tree: AnimationTree = AnimationTree.new()
	tree.tree_root = clip
	_player().stop()
	_figure.add_child(tree)
	tree.anim_player = tree.get_path_to(_player())
	await _wait(2)
	_figure.use_root_motion(tree)
	return tree


func _a_clip_turns() -> void:
	var tree: AnimationTree = await _tree_of(&"turn")
	var turn: float = 0.0
	for step: int in 120:
		await _wait(1)
		turn += _figure.root_turn(tree)
		_figure.position += _figure.root_motion(tree)
	_expect("the turn to the left in two seconds", turn, 1.5, 4.0)
	_expect("the way that it wandered", _figure.position.length(), 0.0, 0.1)


func _clips_travel() -> void:
	_expect("the run's loop mode", _player().get_animation("run").loop_mode, 1.0, 1.0)
	_expect("the death's loop mode", _player().get_animation("death").loop_mode, 0.0, 0.0)
	var tree: AnimationTree = await _tree_of(&"run")
	var travel: Vector3 = Vector3.ZERO
	for step: int in 120:
		await _wait(1)
		travel += _figure.root_motion(tree)
	_expect("the travel in two seconds", travel.z, 4.0, 10.0)
	_expect("the travel left on the hips", _bones["hips"].origin.z, -0.4, 0.4)


func _player() -> AnimationPlayer:
	return _figure.get_node("Model/AnimationPlayer")


func _bone(from: String, to: String) -> Vector3:
	return _bones[to].origin - _bones[from].origin


## Only during its signal does a skeleton report its simulated pose.
func _remember() -> void:
	var skeleton: Skeleton3D = _figure.skeleton
	for bone: int in skeleton.get_bone_count():
		var pose: Transform3D = skeleton.global_transform * skeleton.get_bone_global_pose(bone)
		_bones[skeleton.get_bone_name(bone)] = pose


func _wait(steps: int) -> void:
	for step: int in steps:
		await physics_frame


func _expect(what: String, value: float, low: float, high: float) -> void:
	var holds: bool = value >= low and value <= high
	_has_failed = _has_failed or not holds
	print("%s %s is %.3f, from %.2f to %.2f" % ["ok" if holds else "WRONG", what, value, low, high])
