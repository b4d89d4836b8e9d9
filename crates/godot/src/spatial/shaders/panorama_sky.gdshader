// PanoramaSkyMaterial. The header defines FILTER.

uniform sampler2D panorama : source_color, hint_default_black, FILTER;
uniform float energy_multiplier = 1.0;

void sky() {
	COLOR = texture(panorama, SKY_COORDS).rgb * energy_multiplier;
}
