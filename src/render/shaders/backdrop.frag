// The sky and an endless floor with a grid. It writes no depth, so it never hides the model.

in vec2 onScreen;

// From a place on the screen to the way that the eye looks through it.
uniform mat3 toRay;
uniform vec3 floorOrigin;
// The floor's axes: Y is its normal.
uniform mat3 floorAxes;
// In model units: the side of a small square, and how far out the floor fades.
uniform float square;
uniform float reach;
uniform vec3 focus;

layout(location = 0) out vec4 pixel;

float lines(vec2 at) {
    vec2 width = fwidth(at);
    vec2 near = 1.0 - smoothstep(0.0, 1.0, abs(fract(at - 0.5) - 0.5) / width);
    // Lines that are too close to tell apart fade away instead of shimmering.
    near *= 1.0 - smoothstep(0.08, 0.3, width);
    return max(near.x, near.y);
}

void main() {
    vec3 ray = normalize(toRay * vec3(onScreen, -1.0));
    vec3 colour = mix(vec3(0.034, 0.039, 0.05), vec3(0.015, 0.017, 0.024), smoothstep(-0.3, 1.3, onScreen.y + 0.25 * onScreen.x * onScreen.x));
    float height = dot(eye - floorOrigin, floorAxes[1]);
    float range = -height / dot(ray, floorAxes[1]);
    vec3 place = eye + ray * range;
    vec2 at = ((place - floorOrigin) * floorAxes).xz / square;
    float grid = 0.22 * lines(at) + 0.6 * lines(at / 5.0);
    if (range > 0.0) {
        vec2 away = ((place - focus) * floorAxes).xz / reach;
        vec3 ground = vec3(0.078, 0.086, 0.104) * (1.0 + grid) * (height > 0.0 ? 0.45 + 0.55 * lit(place) : 0.45);
        colour = mix(colour, ground, 1.0 / (1.0 + pow(dot(away, away), 1.5)));
    }
    // Half a level of noise hides the bands of a dark gradient.
    float noise = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715)))) - 0.5;
    pixel = vec4(toSrgb(colour) + noise / 255.0, 1.0);
}
