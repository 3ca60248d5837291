extends SceneTree
## Drives the extension's node under "hero.glb". It prints "passed" if all holds.

var faults: Array[String] = []
var heard: Array[String] = []
var level: Node3D = Node3D.new()
var model: Node3D = (load("res://hero.glb") as PackedScene).instantiate()
var sinew: SinewCharacter = SinewCharacter.new()
var skeleton: Skeleton3D = model.find_child("Skeleton3D")
## The hips in the world, as they are drawn.
var hips: Vector3 = Vector3.ZERO
var standing_height: float = 0.0


func _initialize() -> void:
	var slab: BoxShape3D = BoxShape3D.new()
	slab.size = Vector3(40.0, 1.0, 40.0)
	root.add_child(level)
	_add(StaticBody3D.new(), slab, Vector3.DOWN * 0.5)
	sinew.name = "SinewCharacter"
	model.add_child(sinew)
	model.set_script(load("res://manual.gd"))
	level.add_child(model)
	skeleton.skeleton_updated.connect(_note_hips)
	sinew.state_changed.connect(func(state: String) -> void: heard.append(state))
	sinew.event.connect(func(kind: String, _bone: String) -> void: heard.append(kind))
	sinew.contact.connect(_note_contact)
	sinew.set_focus(Vector3.RIGHT * 100.0)
	await _check_knockdown()
	sinew.clear_focus()
	await _check_level()
	await _check_rigid_bodies()
	await _check_lifetime()
	print("passed" if faults.is_empty() else "failed: %s" % [faults])
	quit()


func _note_hips() -> void:
	var bone: int = skeleton.find_bone("hips")
	if skeleton.is_inside_tree():
		hips = skeleton.global_transform * skeleton.get_bone_global_pose(bone).origin


func _note_contact(_bone: String, _place: Vector3, _normal: Vector3, _impulse: float) -> void:
	heard.append("contact")


func _expect(holds: bool, what: String) -> void:
	if not holds:
		faults.append("%s (%s at %s)" % [what, sinew.get_state(), hips])


func _add(body: PhysicsBody3D, shape: Shape3D, place: Vector3) -> void:
	var holder: CollisionShape3D = CollisionShape3D.new()
	holder.shape = shape
	body.add_child(holder)
	body.position = place
	level.add_child(body)


func _frames(count: int) -> void:
	for frame: int in count:
		await physics_frame


## Returns the lowest that the hips were meanwhile.
func _until(state: String) -> float:
	var lowest: float = INF
	await _frames(2)
	for frame: int in 900:
		await physics_frame
		lowest = minf(lowest, hips.y)
		if sinew.get_state() == state:
			break
	_expect(sinew.get_state() == state, "it comes to be " + state)
	return lowest


func _check_knockdown() -> void:
	var player: AnimationPlayer = model.find_child("AnimationPlayer")
	player.get_animation("idle").loop_mode = Animation.LOOP_LINEAR
	player.play("idle")
	await _until("animated")
	standing_height = hips.y
	_expect(absf(model.position.z - 2.0) < 0.3 and "footstep" in heard, "it walks where it is sent")
	var key: InputEventAction = InputEventAction.new()
	key.action = "ui_accept"
	key.pressed = true
	root.push_input(key)
	var lowest: float = await _until("animated")
	_expect(lowest > 0.0 and lowest < 0.55 * standing_height, "it lands on the floor")
	_expect("getting-up" in heard and "contact" in heard, "its fall is heard")
	_expect(absf(hips.y / standing_height - 1.0) < 0.1, "it is back in its own clip")


func _check_level() -> void:
	var cylinder: CylinderShape3D = CylinderShape3D.new()
	cylinder.radius = 3.0
	var map: HeightMapShape3D = HeightMapShape3D.new()
	map.map_width = 8
	map.map_depth = 8
	var box: BoxMesh = BoxMesh.new()
	box.size = Vector3(6.0, 2.0, 6.0)
	var place: Vector3 = Vector3(50.0, 5.0, 0.0)
	for shape: Shape3D in [map, cylinder, box.create_convex_shape(), box.create_trimesh_shape()]:
		var lift: AnimatableBody3D = AnimatableBody3D.new()
		place.x += 20.0
		_add(lift, shape, place + Vector3.DOWN * (0.0 if shape == map else 1.0))
		await _frames(2)
		model.position = place
		await _frames(2)
		sinew.go_limp()
		await _frames(120)
		for frame: int in 60:
			lift.position.y += 1.0 / 60.0
			await physics_frame
		await _frames(20)
		_expect(absf(hips.y - place.y - 1.2) < 0.3, "a rising %s bears it" % shape.get_class())
		sinew.get_up()
		await _until("animated")


func _check_rigid_bodies() -> void:
	model.transform = Transform3D.IDENTITY
	var crate: RigidBody3D = RigidBody3D.new()
	var tall: BoxShape3D = BoxShape3D.new()
	tall.size = Vector3(0.6, 1.2, 0.3)
	_add(crate, tall, Vector3(0.0, 0.6, 1.5))
	await _frames(5)
	sinew.move_to(Vector3.BACK * 2.0)
	await _until("animated")
	_expect(crate.position.distance_to(Vector3(0.0, 0.6, 1.5)) > 0.3, "it shoves a crate")
	crate.free()
	await _frames(60)
	await _until("animated")
	var ball: RigidBody3D = RigidBody3D.new()
	ball.mass = sinew.get_mass() / 2.0
	ball.gravity_scale = 0.0
	ball.linear_velocity = Vector3.LEFT * 10.0
	_add(ball, SphereShape3D.new(), hips + Vector3(6.0, 0.3, 0.0))
	await _until("down")
	ball.free()
	await _until("animated")


func _check_lifetime() -> void:
	sinew.go_limp()
	await _frames(10)
	paused = true
	await _frames(2)
	var before: Vector3 = hips
	await _frames(30)
	_expect(hips == before, "it stays as it is in a pause")
	paused = false
	level.remove_child(model)
	await _frames(2)
	level.add_child(model)
	await _frames(30)
	_expect(sinew.get_state() == "animated", "it comes afresh out of a pool")
	sinew.play("moonwalk")
	sinew.hit(Vector3.INF)
	sinew.play("attack")
	await _until("animated")
	_expect("strike" in heard, "it goes on after wrong calls")
	sinew.go_limp()
	level.queue_free()
	await _frames(5)
