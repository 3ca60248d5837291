extends Node3D
## A ragdoll from Sinew. It follows its clips until [method fall] or [method go_limp] is called.

## The blend that [method recover] began is over.
signal recovered

## A limp figure that is slower than this, in m/s, is settling. After the delay, in seconds, drag
## grows by so much each second, up to the most. It stands for soft flesh, and stops it rocking.
const SETTLING_SPEED: float = 0.4
const SETTLING_DELAY: float = 0.4
const SETTLING_DRAG: float = 7.0
const MAX_DRAG: float = 10.0

## The bone that a blow strikes by default, and that [method recover] moves the figure to.
@export var hips: String = ""
## The bone that carries the travel of a clip with root motion. It is empty if there is none.
@export var root_bone: String = ""

var _bodies: Dictionary[String, PhysicalBone3D] = {}
var _recovery: Recovery = Recovery.new()
var _fade: Tween
var _slow_seconds: float = 0.0
var _drag: float = 0.0

@onready var skeleton: Skeleton3D = $Model/Skeleton3D
@onready var simulator: PhysicalBoneSimulator3D = $Model/Skeleton3D/Ragdoll


## Holds bones where the body lay. Its influence fades, and the clip shows through.
class Recovery:
	extends SkeletonModifier3D

	## By the number of each bone, in the world.
	var poses: Dictionary[int, Transform3D] = {}

	func _process_modification_with_delta(_delta: float) -> void:
		var to_skeleton: Transform3D = get_skeleton().global_transform.affine_inverse()
		for bone: int in poses:
			get_skeleton().set_bone_global_pose(bone, to_skeleton * poses[bone])


func _enter_tree() -> void:
	if is_node_ready():
		_mend_joints.call_deferred()


func _ready() -> void:
	for child: Node in simulator.get_children():
		var body: PhysicalBone3D = child as PhysicalBone3D
		if body == null:
			continue
		_bodies[skeleton.get_bone_name(body.get_bone_id())] = body
		# A scene cannot save collision exceptions.
		for other: String in body.get_meta("ignores", PackedStringArray()):
			body.add_collision_exception_with(simulator.find_child(other, false, false))
	_ignore_mover()
	_recovery.active = false
	skeleton.add_child(_recovery)
	set_physics_process(true)


# Unlike _physics_process, this still runs if a script that extends it has its own.
func _notification(what: int) -> void:
	if what == NOTIFICATION_PHYSICS_PROCESS and (_drag > 0.0 or simulator.is_simulating_physics()):
		_settle(get_physics_process_delta_time())


## The whole figure goes limp. [param impulse] is in newton-seconds, and strikes the body that
## carries [param bone], or else the hips.
func fall(impulse: Vector3 = Vector3.ZERO, bone: String = "") -> void:
	var was_limp: bool = is_limp()
	_end_recovery()
	_slow_seconds = 0.0
	if not was_limp:
		simulator.physical_bones_start_simulation()
	var character: CharacterBody3D = _mover() as CharacterBody3D
	if character != null and not was_limp:
		for body: PhysicalBone3D in _bodies.values():
			body.linear_velocity = character.velocity
	body_of(bone).apply_central_impulse(impulse)


## These bones and all below them go limp, while the rest follows its clip.
func go_limp(bones: Array[StringName]) -> void:
	_end_recovery()
	if not bones.is_empty():
		simulator.physical_bones_start_simulation(bones)


## Blends back to the clip over [param seconds], where the body lies. That moves this node, or
## its parent if that is a physics body.
func recover(seconds: float = 0.6) -> void:
	if not simulator.is_simulating_physics():
		return
	var has_fallen: bool = is_limp()
	_end_recovery()
	for body: PhysicalBone3D in _bodies.values():
		if body.is_simulating_physics():
			var pose: Transform3D = body.global_transform * body.body_offset.affine_inverse()
			_recovery.poses[body.get_bone_id()] = pose
	_recovery.poses.sort()
	simulator.physical_bones_stop_simulation()
	if has_fallen:
		_move_over(_recovery.poses[_bodies[hips].get_bone_id()].origin)
	_recovery.influence = 1.0
	_recovery.active = true
	_fade = create_tween()
	_fade.tween_property(_recovery, "influence", 0.0, seconds).set_trans(Tween.TRANS_SINE)
	_fade.tween_callback(_end_recovery)
	_fade.tween_callback(recovered.emit)


## Whether the whole figure is a ragdoll.
func is_limp() -> bool:
	return _bodies[hips].is_simulating_physics()


## The body that carries [param bone], or else that of the hips.
func body_of(bone: String) -> PhysicalBone3D:
	var at: int = skeleton.find_bone(bone)
	while at >= 0 and not _bodies.has(skeleton.get_bone_name(at)):
		at = skeleton.get_bone_parent(at)
	return _bodies[skeleton.get_bone_name(at) if at >= 0 else hips]


## Makes an [AnimationTree] or an [AnimationPlayer] take the travel out of its clips, for
## [method root_motion] and [method root_turn].
func use_root_motion(mixer: AnimationMixer) -> void:
	var path: NodePath = mixer.get_node(mixer.root_node).get_path_to(skeleton)
	mixer.root_motion_track = NodePath("%s:%s" % [path, root_bone])


## How far the clips of [param mixer] went in its last frame, in metres in the world. It is counted
## from the way that the figure faces now, so turn the figure by [method root_turn] too.
func root_motion(mixer: AnimationMixer) -> Vector3:
	var turned: Basis = Basis(mixer.get_root_motion_rotation_accumulator())
	return _root_axes() * turned.inverse() * mixer.get_root_motion_position()


## How far the clips of [param mixer] turned in its last frame, in radians to the left.
func root_turn(mixer: AnimationMixer) -> float:
	var axes: Basis = _root_axes().orthonormalized()
	return (axes * Basis(mixer.get_root_motion_rotation()) * axes.inverse()).get_euler().y


## The root bone's own axes at rest, in the world, with the scale of its parent.
func _root_axes() -> Basis:
	var bone: int = skeleton.find_bone(root_bone)
	var parent: int = skeleton.get_bone_parent(bone)
	var above: Basis = skeleton.get_bone_global_rest(parent).basis if parent >= 0 else Basis()
	return skeleton.global_basis * above * skeleton.get_bone_rest(bone).basis.orthonormalized()


func _settle(seconds: float) -> void:
	var excess: float = 0.0
	for body: PhysicalBone3D in _bodies.values():
		excess += body.mass * (body.linear_velocity.length_squared() - SETTLING_SPEED ** 2)
	_slow_seconds = _slow_seconds + seconds if excess < 0.0 and is_limp() else 0.0
	var drag: float = clampf(SETTLING_DRAG * (_slow_seconds - SETTLING_DELAY), 0.0, MAX_DRAG)
	# Setting it would wake a sleeping body.
	if drag != _drag:
		for body: PhysicalBone3D in _bodies.values():
			body.linear_damp = maxf(body.linear_damp + drag - _drag, 0.0)
			body.angular_damp = maxf(body.angular_damp + drag - _drag, 0.0)
		_drag = drag


func _mover() -> Node3D:
	return get_parent() as Node3D if get_parent() is PhysicsBody3D else self


func _ignore_mover() -> void:
	if _mover() is PhysicsBody3D:
		for body: PhysicalBone3D in _bodies.values():
			body.add_collision_exception_with(_mover())


## Godot counts a joint's limits from the pose that its bodies have as they enter the tree. After a
## pool or a change of parent that is a pose of some clip, so the joints are made again at rest.
func _mend_joints() -> void:
	if not is_inside_tree():
		return
	var placed: Dictionary[PhysicalBone3D, Transform3D] = {}
	for body: PhysicalBone3D in _bodies.values():
		placed[body] = body.global_transform
		var rest: Transform3D = skeleton.get_bone_global_rest(body.get_bone_id())
		body.global_transform = skeleton.global_transform * rest * body.body_offset
	for body: PhysicalBone3D in _bodies.values():
		_remake_joint(body)
	for body: PhysicalBone3D in _bodies.values():
		body.global_transform = placed[body]
	_ignore_mover()


func _remake_joint(body: PhysicalBone3D) -> void:
	var separate: Joint3D = body.get_node_or_null("Joint") as Joint3D
	if separate != null:
		body.remove_child(separate)
		body.add_child(separate)
	# A change of type is the one thing that makes a bone's own joint again, and it clears the limits.
	var limits: Dictionary[String, Variant] = {}
	for property: Dictionary in body.get_property_list():
		var key: String = property["name"]
		if key.begins_with("joint_constraints/"):
			limits[key] = body.get(key)
	var type: PhysicalBone3D.JointType = body.joint_type
	body.joint_type = PhysicalBone3D.JOINT_TYPE_NONE
	body.joint_type = type
	for key: String in limits:
		body.set(key, limits[key])


## Brings the clip's hips over a point, and its feet to the ground there.
func _move_over(point: Vector3) -> void:
	var own: Vector3 = skeleton.get_bone_global_pose(_bodies[hips].get_bone_id()).origin
	var shift: Vector3 = point - skeleton.global_transform * own
	var height: float = (skeleton.global_transform * own).y - global_position.y
	var ray: PhysicsRayQueryParameters3D = PhysicsRayQueryParameters3D.create(
		point, point + Vector3.DOWN * 2.0 * absf(height), ~_bodies[hips].collision_layer
	)
	if _mover() is PhysicsBody3D:
		ray.exclude = [(_mover() as PhysicsBody3D).get_rid()]
	var hit: Dictionary = get_world_3d().direct_space_state.intersect_ray(ray)
	var ground: Vector3 = hit.get("position", global_position)
	shift.y = ground.y - global_position.y
	_mover().global_position += shift


func _end_recovery() -> void:
	if _fade != null and _recovery.influence > 0.0:
		_fade.kill()
	_recovery.active = false
	_recovery.poses.clear()
