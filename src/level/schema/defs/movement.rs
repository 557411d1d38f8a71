//! The keys of bodies, characters, paths and water.

use super::*;

const SPEED: Kind = Kind::Number(between(0.0, 1000.0));
const BUILD: Kind = Kind::Number(between(0.02, 1000.0));

choice!(Mode, "a mode" {
    /// No physics. Stays put, or moves at exactly the `velocity` that it is given.
    Still,
    /// A character on the ground.
    Walking,
    /// A body, or a character in the air, under gravity.
    Falling,
    /// A character whose centre is in water.
    Swimming,
    /// Steered in three dimensions with no gravity. It still collides.
    Flying,
    /// Turns at its `spin`.
    Rotating,
    /// Goes straight on at its velocity, with no gravity and never through a wall.
    Projectile,
    /// A body steered by torque, which can jump.
    Rolling,
    /// Follows its `path` through everything.
    Interpolating,
    /// Follows its `path`, carrying and pushing.
    MovingBrush,
    /// A character for whom any surface is ground.
    Spider,
    /// Stays at the owner named in `follow`.
    Trailer,
});

record! {
    #[derive(Copy)]
    Body, "a body", requires [] {
        /// Matters in collisions and impulses, not in falling.
        mass: f32 = 1.0, Kind::Number(between(0.001, 1e12)), "kg";
        /// Slows it, like air.
        damping: f32 = 0.0, AMOUNT, "1/s";
        /// Whether it stops being simulated once at rest.
        can_sleep: bool = true, Kind::Bool, "";
        /// Whether its solid children are part of it. `mass` is then that of the whole.
        compound: bool = false, Kind::Bool, "";
        /// The top speed of a steered ball.
        roll_speed: f32 = 6.0, SPEED, "m/s";
        /// How hard a steered ball is spun up. Its grip limits what reaches the ground.
        acceleration: f32 = 15.0, AMOUNT, "m/s²";
        /// The speed at which a steered ball leaves the ground.
        jump_speed: f32 = 6.0, SPEED, "m/s";
        /// The share of `acceleration` that steers a ball in the air.
        air_control: f32 = 0.3, FRACTION, "";
    }
}

record! {
    #[derive(Copy)]
    Character, "a character", requires [] {
        /// From feet to head.
        height: f32 = 1.8, BUILD, "m";
        /// Half its width.
        radius: f32 = 0.4, BUILD, "m";
        /// Its height while crouching.
        crouch_height: f32 = 1.0, BUILD, "m";
        /// Its top speed along the ground.
        ground_speed: f32 = 6.0, SPEED, "m/s";
        /// The share of `ground_speed` kept while crouching.
        crouch_speed: f32 = 0.5, FRACTION, "";
        /// How quickly it starts, stops and changes direction.
        acceleration: f32 = 40.0, AMOUNT, "m/s²";
        /// The top speed that steering gives in the air, falling or flying.
        air_speed: f32 = 6.0, SPEED, "m/s";
        /// The share of `acceleration` that steers it while falling.
        air_control: f32 = 0.5, FRACTION, "";
        /// The top speed that steering gives in water.
        swim_speed: f32 = 4.0, SPEED, "m/s";
        /// The speed at which it leaves the ground. A full jump rises speed² / (2 × gravity).
        jump_speed: f32 = 6.0, SPEED, "m/s";
        /// The share of its rising speed kept when the button is let go early. 1 makes every jump full height.
        jump_release: f32 = 0.5, FRACTION, "";
        /// How long after walking off a ledge it can still jump.
        jump_grace: f32 = 0.1, Kind::Number(between(0.0, 10.0)), "s";
        /// How long before landing a press of jump still counts.
        jump_buffer: f32 = 0.1, Kind::Number(between(0.0, 10.0)), "s";
        /// The steepest ground that it can stand on.
        max_slope: f32 = 50.0, Kind::Number(between(0.0, 89.0)), "°";
        /// The tallest step that it walks up or down.
        step_height: f32 = 0.4, Kind::Number(between(0.0, 100.0)), "m";
        /// How quickly it turns to face the way it is steered. 0 keeps its facing.
        turn_speed: f32 = 720.0, AMOUNT, "°/s";
        /// How quickly its up turns to stand against gravity.
        align_speed: f32 = 540.0, AMOUNT, "°/s";
        /// The most force with which it pushes bodies.
        push_force: f32 = 400.0, AMOUNT, "N";
        /// Divides an impulse or a blow, and weighs on a body that it stands on.
        mass: f32 = 70.0, POSITIVE, "kg";
        /// The share of its `mass` that a body bears when it stands on one.
        weight: f32 = 1.0, FRACTION, "";
        /// The normal, in world axes, of a plane that it never leaves. The plane goes through where it then is.
        plane: Option<Vec3> = None, Kind::Optional(&Kind::Direction), "";
    }
}

record! {
    Path, "a path", requires ["keys"] {
        /// Where it is at each time, as offsets from where it is placed, in its own frame.
        keys: Vec<PathKey> = vec![PathKey::default()], Kind::List(&Kind::Record(PathKey::schema)), "";
        /// What happens after the last key.
        repeat: Repeat = Repeat::PingPong, Kind::Choice(Repeat::choice), "";
        /// The line between keys.
        curve: Curve = Curve::Straight, Kind::Choice(Curve::choice), "";
        /// Whether it is moving along the path. `Once` ends with this false.
        playing: bool = true, Kind::Bool, "";
        /// Multiplies its pace. Negative runs it backwards.
        speed: f64 = 1.0, Kind::Number(between(-1000.0, 1000.0)), "";
        /// How far along it is. In a file, where it starts.
        time: f64 = 0.0, AMOUNT, "s";
        /// What it does when it would squeeze a character or the player.
        blocked: Blocked = Blocked::Stop, Kind::Choice(Blocked::choice), "";
    }
}

record! {
    PathKey, "a path's key", requires ["time"] {
        /// When it arrives.
        time: f64 = 0.0, AMOUNT, "s";
        /// Its offset. Left out, the previous key's.
        position: Option<Vec3> = None, Kind::Optional(&TRIPLE), "m";
        /// Its turn, which may pass 360. Left out, the previous key's.
        rotation: Option<Vec3> = None, Kind::Optional(&TRIPLE), "°";
        /// The pace of the travel into this key. Left out, the previous key's, and at first `Linear`.
        ease: Option<Ease> = None, Kind::Optional(&Kind::Choice(Ease::choice)), "";
        /// How long it rests here, out of the time until the next key.
        wait: f64 = 0.0, AMOUNT, "s";
    }
}

choice!(CameraControls, "a way to steer" {
    /// The stick is relative to the player's heading, which looking turns.
    Heading,
    /// The stick's right is the view's right, whatever is up. Looking does nothing.
    Screen,
});

choice!(Repeat, "a way to repeat" {
    /// Stops at the end.
    Once,
    /// Jumps back to the first key.
    Loop,
    /// Runs back the way that it came.
    PingPong,
});

choice!(Curve, "a curve" {
    /// Straight lines.
    Straight,
    /// One smooth curve through every key.
    Smooth,
});

choice!(Ease, "an ease" {
    /// A steady pace.
    Linear,
    /// Starts slowly.
    In,
    /// Ends slowly.
    Out,
    /// Starts and ends slowly.
    InOut,
});

choice!(Blocked, "a response to being blocked" {
    /// Waits until the way is clear.
    Stop,
    /// Turns back.
    Reverse,
    /// Goes on, and sends `crushed`.
    Crush,
});

record! {
    Follow, "`follow`", requires ["owner"] {
        /// The entity to stay at.
        owner: EntityName = EntityName("hero".into()), Kind::Entity, "";
        /// Added in world axes.
        offset: Vec3 = Vec3::ZERO, TRIPLE, "m";
        /// Added in the owner's axes.
        local_offset: Vec3 = Vec3::ZERO, TRIPLE, "m";
        /// Whether it takes the owner's rotation too.
        same_rotation: bool = false, Kind::Bool, "";
    }
}

record! {
    #[derive(Copy)]
    Water, "water", requires [] {
        /// The share of gravity that it cancels. Above 1, things float.
        buoyancy: f32 = 1.0, Kind::Number(between(0.0, 100.0)), "";
        /// How strongly it slows what moves through it.
        drag: f32 = 2.0, Kind::Number(between(0.0, 1000.0)), "1/s";
    }
}
