// A material from an artist's file, or a `texture` on a shape: its values, its maps, and what they give at one pixel.

// The slots of maps. Each is also a bit of `material.flags`, set if the slot is filled.
const COLOR_MAP = 0u;
const OPACITY_MAP = 1u;
const EMISSIVE_MAP = 2u;
const NORMAL_MAP = 3u;
const OCCLUSION_MAP = 4u;
const ROUGHNESS_MAP = 5u;
const METAL_MAP = 6u;
const SPECULAR_MAP = 7u;
// Its other bits.
const PHYSICAL = 8u;
const UNLIT = 9u;
const ONE_SIDED = 10u;
const BLENDS = 11u;
const GLOSS = 12u;
// The texture coordinates count the tiles of a pattern.
const TILED = 13u;
// The colour map is an entity's `texture`, and the mesh has coordinates of its own for it.
const PAINTED = 14u;
const HAS_UVS = 15u;
const RIGGED = 16u;

// From this alpha up, a blended surface is drawn with the solid ones, so that it hides its own far side.
const SOLID_ALPHA = 0.98;

// The rows of a transform, then whether it takes the second coordinates, and its channel.
struct Map {
    across: vec4f,
    down: vec4f,
}

struct Material {
    color: vec4f,
    emissive: vec3f,
    cutoff: f32,
    specular: vec3f,
    metal: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion: f32,
    flags: u32,
    maps: array<Map, 8>,
}

@group(1) @binding(0) var<uniform> material: Material;
// Two texels for each offset: a position with the number of its weight, and a normal.
@group(1) @binding(1) var morphs: texture_2d<f32>;
@group(1) @binding(2) var color_map: texture_2d<f32>;
@group(1) @binding(3) var color_sampler: sampler;
@group(1) @binding(4) var opacity_map: texture_2d<f32>;
@group(1) @binding(5) var opacity_sampler: sampler;
@group(1) @binding(6) var emissive_map: texture_2d<f32>;
@group(1) @binding(7) var emissive_sampler: sampler;
@group(1) @binding(8) var normal_map: texture_2d<f32>;
@group(1) @binding(9) var normal_sampler: sampler;
@group(1) @binding(10) var occlusion_map: texture_2d<f32>;
@group(1) @binding(11) var occlusion_sampler: sampler;
@group(1) @binding(12) var roughness_map: texture_2d<f32>;
@group(1) @binding(13) var roughness_sampler: sampler;
@group(1) @binding(14) var metal_map: texture_2d<f32>;
@group(1) @binding(15) var metal_sampler: sampler;
@group(1) @binding(16) var specular_map: texture_2d<f32>;
@group(1) @binding(17) var specular_sampler: sampler;

fn has(bit: u32) -> bool {
    return (material.flags & (1u << bit)) != 0u;
}

fn map_uv(in: Surface, slot: u32) -> vec2f {
    let map = material.maps[slot];
    let uv = vec3f(select(in.uv.xy, in.uv.zw, map.across.w > 0.0), 1.0);
    return vec2f(dot(map.across.xyz, uv), dot(map.down.xyz, uv));
}

fn map_color(in: Surface, slot: u32, map: texture_2d<f32>, how: sampler) -> vec4f {
    if has(slot) {
        return textureSample(map, how, map_uv(in, slot));
    }
    return vec4f(1.0);
}

fn map_value(in: Surface, slot: u32, map: texture_2d<f32>, how: sampler) -> f32 {
    return dot(map_color(in, slot, map, how), vec4f(vec4f(material.maps[slot].down.w) == vec4f(0.0, 1.0, 2.0, 3.0)));
}

// Lays an image once round a shape, with its middle towards +Z.
fn wrapped(in: Surface, unit: vec3f, normal: vec3f) -> vec2f {
    let kind = in.flags & KIND;
    let round_about = 0.5 + atan2(unit.x, unit.z) / (2.0 * PI);
    if kind == MESH {
        return map_uv(in, COLOR_MAP) * select(1.0, 0.5, has(TILED));
    }
    if kind == SPHERE {
        return vec2f(round_about, acos(clamp(normalize(unit).y, -1.0, 1.0)) / PI);
    }
    if kind == TORUS {
        return vec2f(round_about, 0.5 - atan2(normal.y, dot(normal.xz, normalize(unit.xz))) / (2.0 * PI));
    }
    if kind != CAPSULE && abs(normal.y) > 0.9999 {
        return 0.5 + unit.xz * vec2f(1.0, sign(normal.y));
    }
    return vec2f(round_about, 0.5 - unit.y);
}

// Where an image wraps round a shape, `u` jumps by one, which must not count as a great distance.
fn paint_at(uv: vec2f, has_seam: bool) -> vec4f {
    let steps = vec4f(dpdx(uv), dpdy(uv));
    let short = select(steps, steps - round(steps), has_seam);
    return textureSampleGrad(color_map, color_sampler, uv, short.xy, short.zw);
}

// An entity's `texture`. Tiles, and the sides of a box, are cast along each axis, upright and never mirrored.
fn painted(in: Surface) -> vec4f {
    let kind = in.flags & KIND;
    let normal = normalize(in.local_normal);
    let unit = in.local / max(abs(in.size_pattern.xyz), vec3f(1e-6));
    let tile = select(in.size_pattern.w, TILE, in.size_pattern.w == 0.0 && kind == MESH && !has(HAS_UVS));
    let at = select(unit, in.local / tile, tile > 0.0);
    let side = select(vec3f(-1.0), vec3f(1.0), normal > vec3f(0.0));
    let is_cast = tile > 0.0 || kind == BOX;
    let shares = select(vec3f(1.0, 0.0, 0.0), saturate((abs(normal) - largest(abs(normal))) * 8.0 + 1.0), is_cast);
    let first = select(wrapped(in, unit, normal), 0.5 - at.zy * vec2f(side.x, 1.0), is_cast);
    let color = paint_at(first, !is_cast && kind != MESH) * shares.x
        + paint_at(0.5 + at.xz * vec2f(1.0, side.y), false) * shares.y
        + paint_at(0.5 + at.xy * vec2f(side.z, -1.0), false) * shares.z;
    return color / (shares.x + shares.y + shares.z);
}

// The alpha is the material's own, and leaves out the instance's opacity.
fn base_color(in: Surface) -> vec4f {
    var color = vec4f(in.color.rgb, material.color.a) * in.vertex_color;
    if has(PAINTED) {
        color *= painted(in);
    } else if has(COLOR_MAP) {
        color *= textureSample(color_map, color_sampler, map_uv(in, COLOR_MAP));
    } else {
        color = vec4f(patterned(in, color.rgb), color.a);
    }
    return vec4f(color.rgb, color.a * map_value(in, OPACITY_MAP, opacity_map, opacity_sampler));
}

// Where the file gives no tangents, they follow from how the image lies across the screen.
fn bumped(in: Surface, normal: vec3f, side: f32) -> vec3f {
    let uv = map_uv(in, NORMAL_MAP);
    let texel = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let along_u = dpdx(in.position) * dpdy(uv.y) - dpdy(in.position) * dpdx(uv.y);
    let along_v = dpdy(in.position) * dpdx(uv.x) - dpdx(in.position) * dpdy(uv.x);
    let area = dpdx(uv.x) * dpdy(uv.y) - dpdy(uv.x) * dpdx(uv.y);
    let front = normal * side;
    let is_given = abs(in.tangent.w) > 0.5;
    let rightward = select(along_u * sign(area), in.tangent.xyz, is_given);
    let tangent = unit_or_zero(rightward - front * dot(rightward, front));
    // An image's green points up it, and `v` runs down.
    let hand = select(-sign(area * dot(cross(front, tangent), along_v)), sign(in.tangent.w), is_given);
    let slope = (tangent * texel.x + cross(front, tangent) * (hand * texel.y)) * material.normal_scale;
    return normalize(slope + front * max(texel.z, 0.01)) * side;
}

fn material_shade(in: Surface, front: bool, albedo: vec3f) -> vec3f {
    let smooth_normal = facing_normal(in, front);
    let is_flat = (in.flags & FLAT) != 0u;
    let curved = select(curvature(smooth_normal), 0.0, is_flat);
    var normal = select(smooth_normal, unit_or_zero(cross(dpdy(in.position), dpdx(in.position))), is_flat);
    normal *= select(1.0, -sign(dot(normal, in.position)), is_flat);
    if has(NORMAL_MAP) {
        normal = bumped(in, normal, select(-1.0, 1.0, is_outside(in, front)));
    }
    if has(UNLIT) {
        return finish(albedo, length(in.position));
    }
    let rough = material.roughness * map_value(in, ROUGHNESS_MAP, roughness_map, roughness_sampler);
    let sheen = Sheen(
        has(PHYSICAL),
        material.metal * map_value(in, METAL_MAP, metal_map, metal_sampler),
        select(rough, 1.0 - rough, has(GLOSS)),
        material.specular * map_color(in, SPECULAR_MAP, specular_map, specular_sampler).rgb,
        mix(1.0, map_value(in, OCCLUSION_MAP, occlusion_map, occlusion_sampler), material.occlusion),
        material.emissive * map_color(in, EMISSIVE_MAP, emissive_map, emissive_sampler).rgb,
        curved,
    );
    return shade(in, normal, albedo, sheen);
}

// Seen from inside on purpose, a shell shows its back.
fn is_turned_away(in: Surface, front: bool) -> bool {
    return has(ONE_SIDED) && !is_outside(in, front) && (in.flags & INSIDE_OUT) == 0u;
}

fn solid_alpha() -> f32 {
    return select(material.cutoff, SOLID_ALPHA, has(BLENDS));
}
