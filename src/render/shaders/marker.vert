in vec3 position;
in vec3 normal;
in vec4 colour;

uniform mat4 toClip;
uniform vec3 keyLight;
uniform vec3 eye;

out vec4 shade;

void main() {
    float light = 0.5 + 0.25 * dot(normal, keyLight) + 0.3 * dot(normal, normalize(eye - position));
    shade = vec4(colour.rgb * light, colour.a);
    gl_Position = toClip * vec4(position, 1.0);
}
