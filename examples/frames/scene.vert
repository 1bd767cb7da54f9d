#version 450
// The whole scene from vertex numbers: the sky, then the columns, then the sparks. See game.h.
#ifdef VULKAN
#define VERTEX gl_VertexIndex
#define UP -1.0
#else
#define VERTEX gl_VertexID
#define UP 1.0
#endif

const int SIDE = 24;
const int FIRST_COLUMN = 3;
const int FIRST_SPARK = FIRST_COLUMN + SIDE * SIDE * 36;

layout(std140, binding = 0) uniform World {
    vec4 clock; // seconds, and the picture's width over its height
    vec4 heights[SIDE * SIDE / 4];
};
layout(location = 0) out vec3 shade;
out gl_PerVertex { vec4 gl_Position; };

const vec2 quad[6] = vec2[](vec2(-1, -1), vec2(1, -1), vec2(1, 1), vec2(-1, -1), vec2(1, 1), vec2(-1, 1));

vec4 project(vec3 at) {
    float turn = 0.5 + 0.12 * clock.x;
    at.xz = mat2(cos(turn), sin(turn), -sin(turn), cos(turn)) * at.xz;
    at.yz = mat2(0.88, -0.475, 0.475, 0.88) * at.yz;
    float depth = at.z + 34.0;
    return vec4(2.3 * at.x / clock.y + 0.56 * depth, UP * (2.3 * at.y - 0.02 * depth), depth - 8.0, depth);
}

void sky() {
    vec2 at = vec2(VERTEX & 1, VERTEX >> 1) * 4.0 - 1.0;
    gl_Position = vec4(at.x, UP * at.y, 0.9999, 1);
    shade = mix(vec3(0.42, 0.22, 0.36), vec3(0.05, 0.09, 0.24), 0.5 + 0.5 * at.y);
}

void column(int number, int face, vec2 corner) {
    float height = heights[number / 4][number % 4];
    vec3 at = vec3(corner, face % 2 * 2 - 1);
    at = face < 2 ? at : face < 4 ? at.zxy : at.yzx;
    vec2 place = vec2(number % SIDE, number / SIDE) - 0.5 * (SIDE - 1) + 0.45 * at.xz;
    gl_Position = project(vec3(place.x, at.y > 0.0 ? height : -2.0, place.y));
    shade = mix(vec3(0.1, 0.55, 0.7), vec3(1.0, 0.7, 0.35), smoothstep(0.0, 2.4, height));
    shade *= (face == 5 ? 1.0 : face < 2 ? 0.7 : 0.5) * (at.y > 0.0 ? 1.0 : 0.3);
}

void spark(int number, vec2 corner) {
    float age = fract(0.618034 * number + 0.3 * clock.x);
    float reach = age * (3.0 + number % 11);
    float angle = 2.4 * number;
    gl_Position = project(vec3(reach * cos(angle), 1.0 + 20.0 * age * (1.0 - age), reach * sin(angle)));
    gl_Position.xy += 0.12 * corner / vec2(clock.y, 1);
    shade = mix(vec3(1.0, 0.95, 0.7), vec3(1.0, 0.45, 0.3), age);
}

void main() {
    int inColumns = VERTEX - FIRST_COLUMN;
    if (VERTEX < FIRST_COLUMN)
        sky();
    else if (VERTEX < FIRST_SPARK)
        column(inColumns / 36, inColumns / 6 % 6, quad[inColumns % 6]);
    else
        spark((VERTEX - FIRST_SPARK) / 6, quad[inColumns % 6]);
}
