// One colour, with the holes of a cutout: for wireframes and the shadow map.

in vec4 bothUvs;

uniform vec4 baseColour;
uniform float cutoff;
uniform sampler2D colourMap;
uniform ivec4 uvSets;
uniform mat3 uvTransforms[4];

layout(location = 0) out vec4 pixel;

void main() {
    if (cutoff != 0.0) {
        vec2 uv = (uvTransforms[0] * vec3(uvSets[0] == 1 ? bothUvs.zw : bothUvs.xy, 1.0)).xy;
        float alpha = baseColour.a * (uvSets[0] >= 0 ? texture(colourMap, vec2(uv.x, 1.0 - uv.y)).a : 1.0);
        if (alpha < (cutoff < 0.0 ? 0.5 : cutoff)) discard;
    }
    pixel = baseColour;
}
