shader_type spatial;

void vertex() {
	ROUGHNESS = 0.8;
}

void fragment() {
	ALBEDO = vec3(0.6);
	METALLIC = 0.2;
	ROUGHNESS = 0.8;
}
