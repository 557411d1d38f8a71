// What holds for a whole frame, and the last step of every colour. All the files here are joined into one module.
// Positions are offsets from the camera, in metres. Colours are linear.

const PI = 3.14159265;

struct Drop {
    position: vec3f,
    radius: f32,
    down: vec3f,
    reach: f32,
}

struct Lamp {
    position: vec3f,
    range: f32,
    color: vec3f,
}

struct Frame {
    to_clip: mat4x4f,
    to_near_shadow: mat4x4f,
    to_far_shadow: mat4x4f,
    right: vec3f,
    // The width of a pixel at one metre.
    pixel: f32,
    up: vec3f,
    near: f32,
    back: vec3f,
    time: f32,
    sunward: vec3f,
    stars: f32,
    sun_color: vec3f,
    drop_count: u32,
    zenith: vec3f,
    lamp_count: u32,
    horizon: vec3f,
    has_panorama: u32,
    // The water's colour, with an alpha of 1 when the camera is in it.
    underwater: vec4f,
    size: vec2f,
    // In metres, for the near and far maps.
    shadow_texel: vec2f,
    drops: array<Drop, 16>,
    lamps: array<Lamp, 16>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var deforms: texture_2d<f32>;
@group(0) @binding(2) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(3) var shadow_sampler: sampler_comparison;
@group(0) @binding(4) var nebula: texture_cube<f32>;
@group(0) @binding(5) var nebula_sampler: sampler;
@group(0) @binding(6) var panorama: texture_2d<f32>;
@group(0) @binding(7) var panorama_sampler: sampler;

fn unit_or_zero(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-36));
}

fn largest(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

// Leaves colours below the knee as they are, and eases brighter ones towards white without shifting their hue.
fn tone_map(color: vec3f) -> vec3f {
    let knee = 0.75;
    let peak = max(largest(color), 1e-5);
    let over = max(peak - knee, 0.0);
    let eased = min(peak, knee) + (1.0 - knee) * over / (over + 1.0 - knee);
    let lost = peak - eased;
    return mix(color * (eased / peak), vec3f(eased), lost / (lost + 4.0));
}

// The share of each colour that gets through water.
fn water_tint(water: vec4f) -> vec3f {
    return mix(vec3f(1.0), sqrt(water.rgb / max(largest(water.rgb), 1e-4)), 0.55 * saturate(water.a));
}

fn finish(color: vec3f, distance: f32) -> vec3f {
    let murk = frame.underwater.a * (0.1 + 0.65 * distance / (distance + 14.0));
    return tone_map(mix(color * water_tint(frame.underwater), frame.underwater.rgb * 0.55, murk));
}
