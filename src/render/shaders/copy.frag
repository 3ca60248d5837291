in vec2 onScreen;

uniform sampler2D picture;

layout(location = 0) out vec4 pixel;

void main() {
    pixel = vec4(texture(picture, onScreen * 0.5 + 0.5).rgb, 1.0);
}
