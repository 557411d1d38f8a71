// The sun and its shadows, lamps, drop shadows, and the fill and rim light that keep a planet's night side playable.

const SUN_STRENGTH = 0.82;
// Cool, so that shade differs from sunlight in hue as well as in brightness.
const AMBIENT = vec3f(0.19, 0.23, 0.37);
// Comes from above the camera, so that shapes have form wherever the sun is.
const FILL = vec3f(0.2, 0.21, 0.24);
const RIM = vec3f(0.45, 0.7, 1.0);
const DROP_SHADOW_DARKNESS = 0.68;

// Four blended samples, placed to weigh the nine nearest texels like a tent.
fn shadow_map_light(clip: vec3f, map: i32) -> f32 {
    let size = vec2f(textureDimensions(shadow_maps));
    let texel = (clip.xy * vec2f(0.5, -0.5) + 0.5) * size;
    let centre = floor(texel) + 0.5;
    let f = texel - centre + 0.5;
    let before = 3.0 - 2.0 * f;
    let after = 1.0 + 2.0 * f;
    let low = (centre - 1.0 + (2.0 - f) / before) / size;
    let high = (centre + 1.0 + f / after) / size;
    let a = textureSampleCompareLevel(shadow_maps, shadow_sampler, low, map, clip.z);
    let b = textureSampleCompareLevel(shadow_maps, shadow_sampler, vec2f(high.x, low.y), map, clip.z);
    let c = textureSampleCompareLevel(shadow_maps, shadow_sampler, vec2f(low.x, high.y), map, clip.z);
    let d = textureSampleCompareLevel(shadow_maps, shadow_sampler, high, map, clip.z);
    return ((a * before.x + b * after.x) * before.y + (c * before.x + d * after.x) * after.y) / 16.0;
}

// 1 well inside a shadow map, falling to 0 at its edges.
fn shadow_map_cover(clip: vec3f) -> f32 {
    return saturate((0.99 - max(abs(clip.x), abs(clip.y))) * 8.0) * saturate(clip.z * 200.0);
}

fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    // Looking from a little above the surface stops it from shadowing itself.
    let lift = normal * 1.5 + frame.sunward * 0.5;
    let near = (frame.to_near_shadow * vec4f(position + lift * frame.shadow_texel.x, 1.0)).xyz;
    let far = (frame.to_far_shadow * vec4f(position + lift * frame.shadow_texel.y, 1.0)).xyz;
    let near_cover = shadow_map_cover(near);
    let far_cover = shadow_map_cover(far);
    var light = 1.0;
    if near_cover < 1.0 && far_cover > 0.0 {
        light = mix(1.0, shadow_map_light(far, 1), far_cover);
    }
    if near_cover > 0.0 {
        light = mix(light, shadow_map_light(near, 0), near_cover);
    }
    return light;
}

fn drop_shadow(position: vec3f, normal: vec3f) -> f32 {
    var darkest = 0.0;
    for (var i = 0u; i < frame.drop_count; i++) {
        let spot = frame.drops[i];
        let offset = position - spot.position;
        let below = dot(offset, spot.down);
        // It shrinks with height, which tells the player how far there is to fall.
        let radius = spot.radius * (0.65 + 0.35 * 4.0 / (4.0 + abs(below)));
        let disc = 1.0 - smoothstep(0.6, 1.2, length(offset - spot.down * below) / radius);
        let in_reach = saturate(below * 8.0 + 2.0) * saturate(spot.reach - below);
        darkest = max(darkest, disc * in_reach * saturate(-4.0 * dot(normal, spot.down)));
    }
    return 1.0 - DROP_SHADOW_DARKNESS * darkest;
}

// How a surface takes light, besides its colour.
struct Sheen {
    // If not, it has the soft highlight of Plumb's own shapes, and the next three are unused.
    is_physical: bool,
    metal: f32,
    roughness: f32,
    specular: vec3f,
    occlusion: f32,
    emissive: vec3f,
    curved: f32,
}

// 0 on a flat face, and 1 on any other.
fn curvature(normal: vec3f) -> f32 {
    return saturate(2e4 * largest(fwidth(normal)));
}

// GGX's highlight, as a multiple of what a matte surface would show.
fn glint(normal: vec3f, view: vec3f, toward: vec3f, roughness: f32) -> f32 {
    let width = max(roughness * roughness, 0.02);
    let halfway = unit_or_zero(view + toward);
    let aligned = saturate(dot(normal, halfway));
    let spread = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    return spread * spread * 0.25 / max(dot(toward, halfway) * dot(toward, halfway), 0.1);
}

struct Lamplight {
    diffuse: vec3f,
    glints: vec3f,
}

fn lamplight(position: vec3f, normal: vec3f, view: vec3f, roughness: f32) -> Lamplight {
    var sum = Lamplight();
    for (var i = 0u; i < frame.lamp_count; i++) {
        let lamp = frame.lamps[i];
        let toward = unit_or_zero(lamp.position - position);
        let near = saturate(1.0 - distance(lamp.position, position) / lamp.range);
        let facing = saturate(dot(normal, toward));
        let light = lamp.color * (near * near * (0.5 * smoothstep(0.0, 0.35, facing) + 0.5 * facing));
        sum.diffuse += light;
        sum.glints += light * glint(normal, view, toward, roughness);
    }
    return sum;
}

// What a polished surface shows. Space is too dark to tell metal by, so a soft light hangs above the camera.
fn surroundings(direction: vec3f, roughness: f32) -> vec3f {
    if frame.has_panorama != 0u {
        return panorama_at(direction, 0.01 + roughness * roughness * 2.0);
    }
    let height = dot(direction, frame.up);
    let sky = mix(frame.horizon, frame.zenith, abs(direction.y));
    let above = smoothstep(-0.05 - roughness, 0.05 + roughness, height);
    return sky + AMBIENT * 0.6 + above * (0.7 - 0.35 * height);
}

fn shade(in: Surface, normal: vec3f, albedo: vec3f, sheen: Sheen) -> vec3f {
    let distance = length(in.position);
    let view = -in.position / distance;
    let facing_sun = dot(normal, frame.sunward);
    var sun = 0.0;
    if facing_sun > 0.0 {
        // It rises quickly past the terminator, for broad, bright, toy-like faces.
        sun = (0.5 * smoothstep(0.0, 0.35, facing_sun) + 0.5 * facing_sun) * sunlight(in.position, normal);
    }
    let fill = saturate(0.35 + 0.65 * dot(normal, view * 0.6 + frame.up * 0.7 - frame.right * 0.35));
    let lamps = lamplight(in.position, normal, view, sheen.roughness);
    let direct = frame.sun_color * (SUN_STRENGTH * sun);
    let light = direct + lamps.diffuse + (AMBIENT + FILL * fill * (1.3 - 0.7 * sun)) * sheen.occlusion;
    let edge = 1.0 - saturate(dot(normal, view));
    let grazing = edge * edge * edge * edge;

    var color = albedo * light;
    if sheen.is_physical {
        let rough = sheen.roughness * sheen.roughness;
        let face_on = mix(sheen.specular, albedo, sheen.metal);
        let reflectance = mix(face_on, max(face_on, vec3f(1.0 - sheen.roughness)), grazing * edge);
        let glints = direct * glint(normal, view, frame.sunward, sheen.roughness) + lamps.glints;
        let mirrored = surroundings(reflect(-view, normal), sheen.roughness) * sheen.occlusion + glints;
        // A rough surface scatters what it reflects, until it shows only how much light falls on it.
        color *= (1.0 - sheen.metal) * (1.0 - largest(sheen.specular));
        color += reflectance * mix(mirrored, light * mix(0.3, 0.85, sheen.metal), rough);
    } else {
        let highlight = saturate(1.0 - 14.0 * (1.0 - dot(normal, normalize(view + frame.sunward))));
        color += frame.sun_color * (albedo + 0.15) * (0.2 * sun * highlight * highlight * highlight);
    }
    // A flat floor is seen edge-on over most of its area, and a full rim would wash it out.
    color += RIM * (albedo * 0.7 + 0.3) * (grazing * mix(0.1, 0.7, sheen.curved) * sheen.occlusion);

    if (in.flags & TAKES_DROP_SHADOWS) != 0u {
        color *= drop_shadow(in.position, normal);
    }
    let glowing = albedo * (0.55 + 0.55 * fill + 0.3 * sun) + 0.6 * edge * edge * (albedo + 0.4);
    return finish(mix(color, glowing, in.tiles_glow.w) + sheen.emissive, distance);
}
