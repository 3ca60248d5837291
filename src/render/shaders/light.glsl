// What the surfaces and the floor share: the key light's shadow, and the way to the screen's colours.

uniform vec3 eye;
uniform vec3 keyLight;
uniform mat4 toShadow;
uniform sampler2D shadowMap;

// From 0 in full shadow to 1. A tent filter over 4 × 4 texels keeps the edge soft and free of grain.
float lit(vec3 place) {
    vec3 seen = (toShadow * vec4(place, 1.0)).xyz * 0.5 + 0.5;
    if (any(lessThan(seen.xy, vec2(0.0))) || any(greaterThan(seen.xy, vec2(1.0)))) return 1.0;
    ivec2 size = textureSize(shadowMap, 0);
    vec2 texel = seen.xy * vec2(size) - 0.5;
    float sum = 0.0;
    for (int i = 0; i < 16; i++) {
        vec2 tap = floor(texel) + vec2(i % 4 - 1, i / 4 - 1);
        vec2 tent = 2.0 - abs(tap - texel);
        float depth = texelFetch(shadowMap, clamp(ivec2(tap), ivec2(0), size - 1), 0).r;
        sum += tent.x * tent.y * step(min(seen.z, 0.9999), depth);
    }
    return sum / 16.0;
}

vec3 toSrgb(vec3 linear) {
    return mix(12.92 * linear, 1.055 * pow(max(linear, 0.0), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

vec3 fromSrgb(vec3 srgb) {
    return mix(srgb / 12.92, pow((srgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, srgb));
}
