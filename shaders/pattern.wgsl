// Chequers fixed to each shape and fitted to it, so that motion and spin can be seen on a bare surface.

// The size that tiles aim for, in metres. Small things get smaller ones.
const TILE = 2.0;

fn even(count: f32, least: f32) -> f32 {
    return max(2.0 * round(0.5 * count), least);
}

// How many tiles fit along each of the directions that `tile_position` counts in.
fn tile_counts(kind: u32, size: vec3f) -> vec3f {
    let round_about = even(PI * size.x / TILE * 0.8, 8.0);
    switch kind {
        case SPHERE: {
            return vec3f(max(round(0.125 * PI * size.x / TILE), select(1.0, 2.0, size.x > 3.0)));
        }
        case BOX: {
            let middle = max(min(size.x, size.y), min(max(size.x, size.y), size.z));
            return max(round(size / clamp(0.5 * middle, 0.01, TILE)), vec3f(1.0));
        }
        case TORUS: {
            let round_tube = even(PI * size.y / TILE, 6.0);
            return vec3f(even(round_tube * (size.x - size.y) / size.y, 8.0), round_tube, 0.0);
        }
        case MESH: {
            return vec3f(1.0);
        }
        default: {
            let tile = min(PI * size.x / round_about, TILE);
            return vec3f(round_about, max(round(size.y / tile), 1.0), max(round(0.5 * size.x / tile), 1.0));
        }
    }
}

// Three coordinates that step by one from tile to tile. One that does not apply rests mid-tile, at 0.5.
// Angles are folded about the middle of a tile, so nothing jumps where they wrap.
fn tile_position(in: Surface, normal: vec3f) -> vec3f {
    let kind = in.flags & KIND;
    let counts = in.tiles_glow.xyz;
    let unit = in.local / max(abs(in.size_pattern.xyz), vec3f(1e-6));
    if kind == SPHERE {
        // A cube blown up into a ball, bent so that its tiles stay about the same size. Its edges lie mid-tile.
        let cube = unit / largest(abs(unit));
        return cube * (1.35 - 0.35 * abs(cube)) * counts + 0.5;
    }
    if kind == BOX {
        return (unit + 0.5) * counts;
    }
    if kind == MESH {
        return select(in.local + 0.003, vec3f(in.uv.xy, 0.5), has(TILED));
    }
    let from_axis = length(unit.xz);
    let round_about = 0.5 + atan2(abs(unit.z), unit.x) * counts.x / (2.0 * PI);
    if kind == TORUS {
        let outward = dot(normal.xz, unit.xz) / max(from_axis, 1e-6);
        return vec3f(round_about, 0.5 + atan2(abs(normal.y), outward) * counts.y / (2.0 * PI), 0.5);
    }
    let on_cap = kind != CAPSULE && abs(normal.y) > 0.9999;
    return vec3f(round_about, select((unit.y + 0.5) * counts.y, 2.0 * from_axis * counts.z, on_cap), 0.5);
}

// A wave of -1 and 1, averaged over a pixel: smooth up close, and zero where tiles are too small to see.
fn square_wave(at: vec3f) -> vec3f {
    let width = max(fwidth(at) * 1.2, vec3f(0.004));
    let low = abs(fract(0.5 * (at - 0.5 * width)) - 0.5);
    let high = abs(fract(0.5 * (at + 0.5 * width)) - 0.5);
    return 2.0 * (low - high) / width * saturate(2.0 - 1.5 * width);
}

fn patterned(in: Surface, albedo: vec3f) -> vec3f {
    let kind = in.flags & KIND;
    let normal = normalize(in.local_normal);
    let wave = square_wave(tile_position(in, normal));
    var chequer = wave.x * wave.y * wave.z;
    if kind == BOX || (kind == MESH && !has(TILED)) {
        // Each side takes the two waves that run along it.
        let side = saturate((abs(normal) - largest(abs(normal))) * 20.0 + 1.0);
        chequer = dot(side, wave.yzx * wave.zxy) / (side.x + side.y + side.z);
    }

    // A pale line along a box's edges, and a cylinder's, shows where a platform ends.
    let half_size = 0.5 * in.size_pattern.xyz;
    let inset = half_size - abs(in.local);
    var from_edge = max(min(inset.x, inset.y), min(max(inset.x, inset.y), inset.z));
    if kind == CYLINDER {
        from_edge = max(inset.y, half_size.x * (1.0 - length(in.local.xz / half_size.xz)));
    }
    let line_width = min(0.07, 0.1 * min(half_size.x, min(half_size.y, half_size.z)) + 0.01);
    let blur = max(fwidth(from_edge), 1e-4);
    let edged = f32(kind == BOX || kind == CYLINDER);
    let trim = edged * saturate((line_width - from_edge) / blur + 0.5) * saturate(line_width / blur);

    // The darker tiles are also richer, which looks like paint and not like dirt.
    let strength = saturate(in.size_pattern.w);
    let rich = albedo * (0.55 + 0.22 * albedo / max(largest(albedo), 1e-4));
    let tiled = mix(albedo, rich, strength * (0.5 + 0.5 * chequer));
    return mix(tiled, albedo * 1.05 + 0.14, strength * trim);
}
