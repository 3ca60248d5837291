extends SceneTree
## Prints the time of a whole frame, with no drawing, for each kind of crowd.

const FIGURES: int = 50
const FRAMES: int = 60
const ROUNDS: int = 5
## In metres.
const GAP: float = 4.0


func _initialize() -> void:
	var ground: StaticBody3D = StaticBody3D.new()
	var shape: CollisionShape3D = CollisionShape3D.new()
	var slab: BoxShape3D = BoxShape3D.new()
	slab.size = Vector3(1000.0, 2.0, 1000.0)
	shape.shape = slab
	ground.position.y = -1.0
	ground.add_child(shape)
	root.add_child(ground)
	var times: Dictionary[String, float] = {"jolt": INF, "falling": INF, "walking": INF}
	for turn: int in ROUNDS:
		for kind: String in times:
			times[kind] = minf(times[kind], await _time(kind))
	print("| A frame of %d | Time | Beside Jolt's ragdolls |\n|---|---|---|" % FIGURES)
	for kind: String in times:
		print("| %s | %.0f µs | %.2f |" % [kind, times[kind], times[kind] / times["jolt"]])
	quit()


func _time(kind: String) -> float:
	var crowd: Node3D = Node3D.new()
	var scene: PackedScene = load("res://jolt.tscn" if kind == "jolt" else "res://hero.glb")
	var figures: Array[Node] = []
	root.add_child(crowd)
	for number: int in FIGURES:
		var model: Node3D = scene.instantiate()
		model.position = Vector3(GAP * number, float(kind != "walking"), 0.0)
		figures.append(model if kind == "jolt" else SinewCharacter.new())
		if kind != "jolt":
			model.add_child(figures[-1])
		crowd.add_child(model)
	await physics_frame
	await physics_frame
	for figure: Node in figures:
		if kind == "walking":
			figure.call("move", Vector3.BACK * 1.3)
		else:
			figure.call("fall" if kind == "jolt" else "go_limp")
	var since: int = Time.get_ticks_usec()
	for frame: int in FRAMES:
		await physics_frame
	var time: float = float(Time.get_ticks_usec() - since) / FRAMES
	crowd.free()
	return time
