// Solid and see-through surfaces: Plumb's own, and then those with a material.

@fragment
fn plain_fragment(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return vec4f(shade_plain(in, front), 1.0);
}

@fragment
fn clear_fragment(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return see_through(in, shade_plain(in, front), in.color.a);
}

fn shade_plain(in: Surface, front: bool) -> vec3f {
    let normal = facing_normal(in, front);
    let sheen = Sheen(false, 0.0, 1.0, vec3f(0.0), 1.0, vec3f(0.0), curvature(normal));
    return shade(in, normal, patterned(in, in.color.rgb), sheen);
}

fn see_through(in: Surface, color: vec3f, opacity: f32) -> vec4f {
    // A closed shape shows two walls, which together come to its opacity. A mesh may be a single sheet.
    let alpha = select(1.0 - sqrt(1.0 - saturate(opacity)), saturate(opacity), (in.flags & KIND) == MESH);
    return vec4f(color * alpha, alpha);
}

@fragment
fn material_fragment(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let base = base_color(in);
    let color = material_shade(in, front, base.rgb);
    if base.a < solid_alpha() || is_turned_away(in, front) {
        discard;
    }
    return vec4f(color, 1.0);
}

@fragment
fn clear_material_fragment(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let base = base_color(in);
    let color = material_shade(in, front, base.rgb);
    let is_drawn_already = in.color.a >= 1.0 && base.a >= SOLID_ALPHA;
    if base.a < material.cutoff || is_drawn_already || is_turned_away(in, front) {
        discard;
    }
    return see_through(in, color, in.color.a * select(1.0, base.a, has(BLENDS)));
}

@fragment
fn shadow_cutout_fragment(in: Surface) {
    if base_color(in).a < solid_alpha() {
        discard;
    }
}

// How far in front something must be to count as hiding it, in metres. Feet that sink into the floor do not.
const HIDING_DEPTH = 0.6;

struct Silhouette {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// Striped dark and pale, so that it shows against any wall.
@fragment
fn silhouette_fragment(in: Surface) -> Silhouette {
    let stripe = abs(fract((in.clip.x + in.clip.y) * 90.0 / frame.size.y) - 0.5);
    let color = mix(vec3f(0.015, 0.025, 0.09), vec3f(0.1, 0.17, 0.42), smoothstep(0.3, 0.4, stripe));
    let depth = (frame.to_clip * vec4f(in.position, 1.0)).w;
    return Silhouette(vec4f(color, 1.0), frame.near / max(depth - HIDING_DEPTH, frame.near));
}
