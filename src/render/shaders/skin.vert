// Morphs and skins one vertex. `skin/deform.rs` does the same on the CPU, and a test holds them equal.

in vec3 position;
in vec3 normal;
in vec4 uvs;
in vec4 colour;

uniform mat4 toClip;
// Moves lines toward the eye, in clip space, so that they win against their own faces.
uniform float bias;
// 0 rigid, 1 linear, 2 dual quaternion.
uniform int mode;
// Five texels for each slot (see `tables.rs`), and then one for each active morph: its index and weight.
uniform sampler2D palette;
uniform int firstMorph;
uniform int activeMorphs;
// Two slots and weights in a texel. There are none for an unskinned mesh.
uniform sampler2D influences;
uniform int influenceTexels;
// A position and a normal for each vertex of each target.
uniform sampler2D morphs;
uniform int vertices;
uniform int shownSlot;

out vec3 place;
out vec3 facing;
out vec4 bothUvs;
out vec4 vertexColour;
out float shownWeight;

// Tables are stored with their first row at the top.
vec4 entry(sampler2D table, int at) {
    ivec2 size = textureSize(table, 0);
    return texelFetch(table, ivec2(at % size.x, size.y - 1 - at / size.x), 0);
}

vec3 turn(vec4 q, vec3 v) {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

void main() {
    vec3 p = position;
    vec3 n = normal;
    for (int i = 0; i < activeMorphs; i++) {
        vec2 morph = entry(palette, firstMorph + i).xy;
        int at = 2 * (int(morph.x) * vertices + gl_VertexID);
        p += morph.y * entry(morphs, at).xyz;
        n += morph.y * entry(morphs, at + 1).xyz;
    }

    mat3x4 rows = mat3x4(0.0);
    vec4 real = vec4(0.0);
    vec4 dual = vec4(0.0);
    shownWeight = 0.0;
    for (int i = 0; i < (mode == 0 ? 1 : max(2 * influenceTexels, 1)); i++) {
        vec4 pair = influenceTexels == 0 ? vec4(0.0, 1.0, 0.0, 0.0) : entry(influences, gl_VertexID * influenceTexels + i / 2);
        vec2 influence = i % 2 == 0 ? pair.xy : pair.zw;
        float weight = mode == 0 ? 1.0 : influence.y;
        if (weight <= 0.0) break;
        int at = 5 * int(influence.x);
        rows += weight * mat3x4(entry(palette, at), entry(palette, at + 1), entry(palette, at + 2));
        if (mode == 2) {
            vec4 rotation = entry(palette, at + 3);
            float side = dot(real, rotation) < 0.0 ? -weight : weight;
            real += side * rotation;
            dual += side * entry(palette, at + 4);
        }
        if (int(influence.x) == shownSlot) shownWeight += weight;
    }

    place = vec4(p, 1.0) * rows;
    mat3 m = transpose(mat3(rows));
    m /= max(length(m[0]) + length(m[1]) + length(m[2]), 1e-20);
    mat3 cofactor = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    facing = cofactor * n * (dot(cofactor[0], m[0]) < 0.0 ? -1.0 : 1.0);
    facing /= max(length(facing), 1e-20);
    if (mode == 2) {
        dual /= length(real);
        real = normalize(real);
        place = turn(real, place) + 2.0 * (real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz));
        facing = turn(real, facing);
    }
    bothUvs = uvs;
    vertexColour = colour;
    gl_Position = toClip * vec4(place, 1.0);
    gl_Position.z -= bias * gl_Position.w;
#ifdef PROBE
    // For the test: each vertex lands on a pixel of its own, in one row.
    gl_Position = vec4((2.0 * float(gl_VertexID) + 1.0) / float(vertices) - 1.0, 0.0, 0.0, 1.0);
    gl_PointSize = 1.0;
#endif
}
