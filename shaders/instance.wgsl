// Places a model's vertices, for the camera and for the sun.

const SPHERE = 0u;
const CYLINDER = 1u;
const CONE = 2u;
const CAPSULE = 3u;
const TORUS = 4u;
const BOX = 5u;
const MESH = 6u;
const KIND = 7u;
const MIRRORED = 8u;
const TAKES_DROP_SHADOWS = 16u;

struct Material {
    color: vec4f,
    // Each is 0 or 1.
    textured: f32,
    cutout: f32,
    tiled: f32,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_texture: texture_2d<f32>;
@group(1) @binding(2) var base_sampler: sampler;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) offset_glow: vec4f,
    @location(4) rotation: vec4f,
    @location(5) scale_pattern: vec4f,
    @location(6) color: vec4f,
    @location(7) flags: u32,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // In metres, along the instance's own axes.
    @location(2) local: vec3f,
    @location(3) local_normal: vec3f,
    @location(4) uv: vec2f,
    @location(5) @interpolate(flat, either) color: vec4f,
    @location(6) @interpolate(flat, either) size_pattern: vec4f,
    @location(7) @interpolate(flat, either) tiles_glow: vec4f,
    @location(8) @interpolate(flat, either) flags: u32,
}

fn turn(rotation: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

// Capsules and tori are a core line with a thickness, so that one model serves every proportion.
fn thickness(in: Vertex) -> f32 {
    let kind = in.flags & KIND;
    return select(0.0, in.scale_pattern.x, kind == CAPSULE) + select(0.0, in.scale_pattern.y, kind == TORUS);
}

fn local_position(in: Vertex) -> vec3f {
    return in.position * (in.scale_pattern.xyz - thickness(in)) + in.normal * (0.5 * thickness(in));
}

@vertex
fn surface_vertex(in: Vertex) -> Surface {
    let scale = in.scale_pattern.xyz;
    // This is dividing by the scale, but safe where part of it is zero.
    let stretched = in.normal * scale.yzx * scale.zxy * select(1.0, -1.0, (in.flags & MIRRORED) != 0u);
    var out: Surface;
    out.local = local_position(in);
    out.local_normal = normalize(select(stretched + in.normal * 1e-12, in.normal, thickness(in) > 0.0));
    out.position = in.offset_glow.xyz + turn(in.rotation, out.local);
    out.normal = turn(in.rotation, out.local_normal);
    out.clip = frame.to_clip * vec4f(out.position, 1.0);
    out.uv = in.uv;
    out.color = in.color * material.color;
    out.size_pattern = vec4f(scale, in.scale_pattern.w * (1.0 - material.textured));
    out.tiles_glow = vec4f(tile_counts(in.flags & KIND, scale), saturate(in.offset_glow.w));
    out.flags = in.flags;
    return out;
}

// The normal of the side that the camera sees.
fn facing_normal(in: Surface, front: bool) -> vec3f {
    return normalize(in.normal) * select(-1.0, 1.0, front != ((in.flags & MIRRORED) != 0u));
}

struct Caster {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn shadow_vertex(in: Vertex) -> Caster {
    return Caster(frame.to_clip * vec4f(in.offset_glow.xyz + turn(in.rotation, local_position(in)), 1.0), in.uv);
}

@fragment
fn shadow_cutout_fragment(in: Caster) {
    if textureSample(base_texture, base_sampler, in.uv).a < 0.5 {
        discard;
    }
}
