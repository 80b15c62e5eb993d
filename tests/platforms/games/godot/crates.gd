# Five turning crates on a floor, with a shadow, glow and a line of text.
extends Spatial

var crates: Array = []


func add_mesh(mesh: Mesh, colour: Color, place: Vector3) -> MeshInstance:
	var material := SpatialMaterial.new()
	material.albedo_color = colour
	var instance := MeshInstance.new()
	instance.mesh = mesh
	instance.material_override = material
	instance.translation = place
	add_child(instance)
	return instance


func _ready() -> void:
	var ground := PlaneMesh.new()
	ground.size = Vector2(30, 30)
	add_mesh(ground, Color(0.5, 0.5, 0.5), Vector3(0, -1, 0))
	for i in range(5):
		crates.append(add_mesh(CubeMesh.new(), Color.from_hsv(i / 5.0, 0.7, 0.9), Vector3(3 * i - 6, 0, 0)))

	var sun := DirectionalLight.new()
	sun.rotation_degrees = Vector3(-50, 30, 0)
	sun.shadow_enabled = true
	add_child(sun)

	var camera := Camera.new()
	camera.translation = Vector3(0, 4, 9)
	camera.rotation_degrees = Vector3(-25, 0, 0)
	camera.environment = Environment.new()
	camera.environment.glow_enabled = true
	add_child(camera)

	var label := Label.new()
	label.text = "Five crates"
	add_child(label)


func _process(delta: float) -> void:
	for crate in crates:
		crate.rotate_y(delta)
