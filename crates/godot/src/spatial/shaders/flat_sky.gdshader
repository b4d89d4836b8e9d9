// A plain background, drawn as a sky so that fog can cover it.

uniform vec4 color = vec4(0.0);

void sky() {
	COLOR = color.rgb;
}
