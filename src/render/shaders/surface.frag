// Metal-rough shading under a key light, a fill, a rim and a sky.

in vec3 place;
in vec3 facing;
in vec4 bothUvs;
in vec4 vertexColour;
in float shownWeight;

uniform vec3 fillLight;
uniform vec3 rimLight;
// The side of one shadow texel, in model units.
uniform float shadowTexel;
// -1 where a mirroring transform has turned the winding round.
uniform float winding;

uniform vec4 baseColour;
uniform vec2 metalRough;
uniform vec3 emissive;
uniform float normalScale;
// Alpha below this is a hole. It is 0 for an opaque surface, and negative for a blended one.
uniform float cutoff;
uniform int isUnlit;
// 0 the material, 1 the base colour alone, 2 the shown weight.
uniform int tint;

uniform sampler2D colourMap;
uniform sampler2D metalRoughMap;
uniform sampler2D normalMap;
uniform sampler2D emissiveMap;
// For each map in that order: its UV set, or -1 if there is no map, and its transform.
uniform ivec4 uvSets;
uniform mat3 uvTransforms[4];

layout(location = 0) out vec4 pixel;

vec2 uvOf(int map) {
    vec2 uv = (uvTransforms[map] * vec3(uvSets[map] == 1 ? bothUvs.zw : bothUvs.xy, 1.0)).xy;
    return vec2(uv.x, 1.0 - uv.y);
}

vec3 heat(float weight) {
    vec3 ramp = clamp(1.5 - abs(4.0 * (0.1 + 0.8 * weight) - vec3(3.0, 2.0, 1.0)), 0.0, 1.0);
    return fromSrgb(mix(vec3(0.2, 0.24, 0.42), 0.12 + 0.83 * ramp, smoothstep(0.0, 0.08, weight)));
}

// The tangents come from how the UVs change across the pixel, so that no mesh needs its own.
vec3 tilted(vec3 n, vec3 dx, vec3 dy) {
    vec2 uv = uvOf(2);
    vec3 tilt = (texture(normalMap, uv).xyz * 2.0 - 1.0) * vec3(normalScale, normalScale, 1.0);
    vec3 across = cross(dy, n);
    vec3 along = cross(n, dx);
    vec3 t = across * dFdx(uv.x) + along * dFdy(uv.x);
    vec3 b = across * dFdx(uv.y) + along * dFdy(uv.y);
    float longest = max(length(t), length(b));
    return longest > 0.0 ? normalize(mat3(t / longest, b / longest, n) * tilt) : n;
}

// GGX, with Schlick's Fresnel and Hammon's visibility.
vec3 reflected(vec3 light, vec3 n, vec3 view, vec3 diffuse, vec3 specular, float alpha) {
    vec3 halfway = normalize(light + view);
    float nl = max(dot(n, light), 0.0);
    float nv = max(dot(n, view), 1e-3);
    float spread = pow(max(dot(n, halfway), 0.0), 2.0) * (alpha * alpha - 1.0) + 1.0;
    vec3 fresnel = mix(specular, vec3(1.0), pow(1.0 - clamp(dot(view, halfway), 0.0, 1.0), 5.0));
    return nl * (diffuse + fresnel * alpha * alpha / (spread * spread) * 0.5 / mix(2.0 * nl * nv, nl + nv, alpha));
}

vec3 sky(vec3 way) {
    return mix(vec3(0.13, 0.125, 0.13), vec3(0.36, 0.39, 0.45), smoothstep(-0.8, 0.8, way.y));
}

void main() {
    vec4 base = tint == 2 ? vec4(heat(shownWeight), 1.0) : baseColour;
    if (tint == 0) base *= vertexColour;
    if (uvSets[0] >= 0) {
        vec4 texel = texture(colourMap, uvOf(0));
        base *= vec4(fromSrgb(texel.rgb), texel.a);
    }
    float span = max(length(dFdx(place)), length(dFdy(place)));
    vec3 dx = dFdx(place) / span;
    vec3 dy = dFdy(place) / span;
    vec3 flatNormal = normalize(cross(dx, dy));
    vec3 n = dot(facing, facing) > 1e-6 ? normalize(facing) * (gl_FrontFacing ? winding : -winding) : flatNormal;
    vec3 smoothNormal = n;
    if (uvSets[2] >= 0) n = tilted(n, dx, dy);
    vec2 finish = metalRough * (uvSets[1] >= 0 ? texture(metalRoughMap, uvOf(1)).bg : vec2(1.0));
    vec3 glow = emissive * (uvSets[3] >= 0 ? fromSrgb(texture(emissiveMap, uvOf(3)).rgb) : vec3(1.0));
    if (base.a < cutoff) discard;

    vec3 view = normalize(eye - place);
    vec3 diffuse = base.rgb * (1.0 - finish.x);
    vec3 specular = mix(vec3(0.04), base.rgb, finish.x);
    float alpha = max(finish.y * finish.y, 0.02);
    float sun = lit(place + (2.5 * smoothNormal + 2.0 * keyLight) * shadowTexel);
    vec3 light = vec3(1.0, 0.95, 0.88) * 1.0 * sun * reflected(keyLight, n, view, diffuse, specular, alpha)
        + vec3(0.2, 0.22, 0.26) * reflected(fillLight, n, view, diffuse, specular, alpha)
        + vec3(0.4, 0.45, 0.55) * reflected(rimLight, n, view, diffuse, specular, alpha)
        + diffuse * sky(n)
        + specular * 1.5 * sky(mix(reflect(-view, n), n, alpha))
        + glow;
    // Highlights roll off instead of clipping; everything darker keeps its colour.
    float peak = max(light.r, max(light.g, light.b));
    if (peak > 0.7) light *= (1.0 - 0.09 / (peak - 0.4)) / peak;
    pixel = vec4(toSrgb(isUnlit == 1 ? base.rgb * (0.8 + 0.2 * sun) : light), cutoff < 0.0 ? base.a : 1.0);
}
