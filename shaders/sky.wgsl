// The sky: a gradient, a nebula that is painted once into a cube, stars, and the sun. Or else a panorama.

// Each cell of this grid, on each side of a cube, may hold one star.
const STAR_CELLS = 44.0;

struct Backdrop {
    @builtin(position) clip: vec4f,
    @location(0) screen: vec2f,
    @location(1) @interpolate(flat, either) face: u32,
}

// One triangle that covers the target, infinitely far away. Each further triangle stands for the next side of a cube.
@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> Backdrop {
    let screen = vec2f(select(-1.0, 3.0, index % 3u == 1u), select(-1.0, 3.0, index % 3u == 2u));
    return Backdrop(vec4f(screen, 0.0, 1.0), screen, index / 3u);
}

// Four numbers from 0 to 1 for a cell, the same on every adapter.
fn random(cell: vec3f) -> vec4f {
    let whole = bitcast<vec3u>(vec3i(cell));
    var bits = whole.x * 0x9e3779b1u + whole.y * 0x85ebca77u + whole.z * 0xc2b2ae3du;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    bits ^= bits >> 16u;
    return vec4f((vec4u(bits) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) / 255.0;
}

fn noise(at: vec3f) -> vec4f {
    let cell = floor(at);
    let t = smoothstep(vec3f(0.0), vec3f(1.0), at - cell);
    var sum = vec4f(0.0);
    for (var i = 0u; i < 8u; i++) {
        let corner = vec3f((vec3u(i) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
        let weight = mix(1.0 - t, t, corner);
        sum += random(cell + corner) * (weight.x * weight.y * weight.z);
    }
    return sum;
}

// Red is the main cloud, green a second one of another hue, and blue the dust that dims both.
@fragment
fn nebula_fragment(in: Backdrop) -> @location(0) vec4f {
    let s = in.screen;
    var faces = array(
        vec3f(1.0, s.y, -s.x), vec3f(-1.0, s.y, s.x),
        vec3f(s.x, 1.0, -s.y), vec3f(s.x, -1.0, s.y),
        vec3f(s.x, s.y, 1.0), vec3f(-s.x, s.y, -1.0),
    );
    let direction = normalize(faces[in.face]);
    var at = direction * 2.2 + 0.9 * noise(direction * 2.7 + 9.0).xyz;
    var clouds = vec4f(0.0);
    var weight = 0.47;
    for (var octave = 0; octave < 5; octave++) {
        clouds += noise(at) * weight;
        at = mat3x3f(0.0, 1.6, 1.2, -1.6, 0.72, -0.96, -1.2, -0.96, 1.28) * at * 1.05 + 3.7;
        weight *= 0.56;
    }
    return smoothstep(vec4f(0.38), vec4f(0.8), clouds);
}

// A star is never narrower than a pixel, so its brightness holds steady as it crosses from one to the next.
fn star(direction: vec3f) -> vec3f {
    let top = largest(abs(direction));
    let on_face = abs(direction) >= vec3f(top);
    let cube = direction / top * (0.5 * STAR_CELLS);
    let cell = select(floor(cube), sign(cube) * (0.5 * STAR_CELLS + 1.0), on_face);
    let dice = random(cell);
    let centre = normalize(select(cell + 0.25 + 0.5 * dice.xyz, cube, on_face));
    let rank = dice.w * dice.w * dice.w * dice.w;
    let natural = 0.0007 + 0.002 * rank * rank * rank;
    // On a small picture the stars dim as they widen, and stop short of the edge of their cell.
    let radius = min(max(natural, 1.9 * frame.pixel), 0.4 * top * top / STAR_CELLS);
    let away = direction - centre;
    let falloff = saturate(1.0 - dot(away, away) / (radius * radius));
    // Cells crowd together towards the cube's corners, so more of them are left empty there.
    let present = f32(fract(13.0 * (dice.y + dice.z)) < 0.8 * pow(largest(abs(normalize(cell + 0.5))), 3.0));
    let dimming = min(2.0 * natural / radius, 1.0) * saturate(radius / frame.pixel - 0.6);
    let brightness = present * (0.1 + 2.0 * rank) * dimming;
    let tint = mix(vec3f(0.6, 0.78, 1.0), vec3f(1.0, 0.85, 0.65), fract(7.0 * (dice.x + dice.z)));
    return tint * (brightness * falloff * falloff);
}

// The middle of the image is towards -Z. `blur` is the angle to average over, in radians.
fn panorama_at(direction: vec3f, blur: f32) -> vec3f {
    let uv = vec2f(0.5 + atan2(direction.x, -direction.z) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
    let texels = blur * f32(textureDimensions(panorama).y) / PI;
    return textureSampleLevel(panorama, panorama_sampler, uv, log2(max(texels, 1.0))).rgb;
}

@fragment
fn sky_fragment(in: Backdrop) -> @location(0) vec4f {
    let across = in.screen * frame.size * (0.5 * frame.pixel);
    let direction = normalize(frame.right * across.x + frame.up * across.y - frame.back);
    if frame.has_panorama != 0u {
        return vec4f(finish(panorama_at(direction, 0.7 * frame.pixel), 60.0), 1.0);
    }
    // By day the same clouds are flattened into wisps.
    let flattened = direction * vec3f(1.0, mix(4.0, 1.0, frame.stars), 1.0);
    let clouds = textureSampleLevel(nebula, nebula_sampler, flattened, 0.0).rgb;

    let level = 1.0 - direction.y * direction.y;
    var color = mix(frame.zenith, frame.horizon, level * level * level * mix(1.0, 0.55, frame.stars));
    let second_hue = frame.horizon.brg * vec3f(0.75, 1.0, 1.0) + frame.horizon * vec3f(0.0, 0.0, 0.8);
    let glow = frame.horizon * vec3f(1.0, 1.9, 1.3) * clouds.r * clouds.r + second_hue * clouds.g * clouds.g;
    color = mix(color, vec3f(largest(frame.horizon)), 0.7 * clouds.r * (1.0 - frame.stars) * (1.0 - frame.stars));
    color = (color + glow * frame.stars) * (1.0 - 0.6 * clouds.b * frame.stars);
    color += star(direction) * frame.stars;

    let from_sun = 1.0 - dot(direction, frame.sunward);
    let corona = 0.002 / (from_sun + 0.002);
    color += frame.sun_color * (3.0 * (1.0 - smoothstep(0.0004, 0.0006, from_sun)) + corona * sqrt(corona));

    // A trace of noise hides the steps of so dark a gradient.
    let dither = fract(dot(in.clip.xy, vec2f(0.7548777, 0.5698403))) - 0.5;
    return vec4f(finish(color * (1.0 + 0.02 * dither), 60.0), 1.0);
}
