// One triangle that covers the viewport.

in vec2 corner;

out vec2 onScreen;

void main() {
    onScreen = corner;
    gl_Position = vec4(corner, 0.0, 1.0);
}
