//! An Ogg Vorbis, WAV or MP3 file.

use super::bytes::{Bytes, refuse_placeholder};
use super::guard::contain_panic;
use crate::diagnostic::Problem;
use std::sync::OnceLock;
use symphonia::core::codecs::audio::{AudioDecoder, well_known::CODEC_ID_MP3};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;

const LONGEST_MINUTES: u64 = 30;
const SAMPLE_RATES: std::ops::RangeInclusive<u32> = 1000..=384_000;

#[derive(Debug)]
pub struct Sound {
    pub path: String,
    /// Frames in a second.
    pub rate: u32,
    pub frames: u64,
    /// The file has more than left and right.
    is_surround: bool,
    is_cut_short: bool,
    checked: OnceLock<Result<(), Problem>>,
    bytes: Bytes,
}

impl Sound {
    /// Measures it by walking its packets, which is far quicker than decoding them.
    pub fn new(path: &str, bytes: Bytes) -> Result<Self, Problem> {
        refuse_placeholder(&format!("the sound `{path}`"), &bytes)?;
        let mut sound = Self {
            path: path.into(),
            rate: 0,
            frames: 0,
            is_surround: false,
            is_cut_short: false,
            checked: OnceLock::new(),
            bytes: readable(bytes),
        };
        let mut decoder = sound.decoder()?;
        (sound.rate, sound.is_surround) = (decoder.rate, decoder.channels > 2);
        while let Some(packet) = decoder.packet()? {
            sound.frames = sound.frames.saturating_add(decoder.frames_in(&packet));
            if sound.frames > LONGEST_MINUTES * 60 * u64::from(sound.rate) {
                let message = format!("the sound `{path}` is longer than {LONGEST_MINUTES} minutes");
                return Err(Problem::new(message, "cut it shorter: `music` and `sound` loop"));
            }
        }
        // An MP3 may only estimate its length.
        sound.is_cut_short = decoder.is_cut_short || decoder.promised.is_some_and(|all| sound.frames < all / 10 * 9);
        if sound.frames == 0 {
            return Err(damaged(path, "it holds no sound"));
        }
        Ok(sound)
    }

    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(self.rate)
    }

    /// The next level may have read the same file again.
    pub fn is_same(&self, other: &Self) -> bool {
        std::ptr::eq(&*self.bytes, &*other.bytes) || *self.bytes == *other.bytes
    }

    pub fn warning(&self) -> Option<Problem> {
        if self.is_cut_short {
            return Some(damaged(&self.path, "part of it is missing"));
        }
        let message = format!("only the first two channels of the sound `{}` are played", self.path);
        self.is_surround.then(|| Problem::new(message, "export it as mono or stereo"))
    }

    pub fn decoder(&self) -> Result<Decoder, Problem> {
        let unreadable = || {
            let message = format!("the sound `{}` is not Ogg Vorbis, WAV or MP3, or is damaged", self.path);
            Problem::new(message, "export it as one of those; Opus, AAC, FLAC and ADPCM are not read")
        };
        let open = || {
            let source = MediaSourceStream::new(Box::new(std::io::Cursor::new(self.bytes.clone())), Default::default());
            let probe = symphonia::default::get_probe();
            let format = probe.probe(&Default::default(), source, Default::default(), Default::default()).ok()?;
            let track = format.default_track(TrackType::Audio)?;
            let settings = track.codec_params.as_ref()?.audio()?;
            Some(Decoder {
                path: self.path.clone(),
                track: track.id,
                promised: track.num_frames,
                is_cut_short: false,
                rate: settings.sample_rate.filter(|rate| SAMPLE_RATES.contains(rate))?,
                channels: settings.channels.as_ref()?.count(),
                codec: symphonia::default::get_codecs().make_audio_decoder(settings, &Default::default()).ok()?,
                samples: Vec::new(),
                format,
            })
        };
        contain_panic(open).ok().flatten().ok_or_else(unreadable)
    }

    /// Decodes all of it.
    pub fn check(&self) -> Result<(), Problem> {
        let decode = || {
            let (mut decoder, mut frames) = (self.decoder()?, Vec::new());
            while decoder.read(&mut frames)? {
                frames.clear();
            }
            Ok(())
        };
        self.checked.get_or_init(decode).clone()
    }
}

/// Leaves out what players of sound ignore, and the decoder would trip on.
fn readable(mut bytes: Bytes) -> Bytes {
    // An ID3 tag, which may hold megabytes of cover art, gives its length in four digits of seven bits.
    while let [b'I', b'D', b'3', _, _, _, a, b, c, d, ..] = *bytes {
        let length = 10 + [a, b, c, d].iter().fold(0, |all, digit| all << 7 | usize::from(digit & 0x7f));
        let Some(rest) = bytes.slice(length, bytes.len().saturating_sub(length)) else { break };
        bytes = rest;
    }
    // Many programs write too short a length for a WAV file as a whole. The largest number stands for an unknown one.
    match *bytes {
        [b'R', b'I', b'F', b'F', a, b, c, d, ref rest @ ..]
            if (u32::from_le_bytes([a, b, c, d]) as usize) < rest.len() =>
        {
            [b"RIFF\xff\xff\xff\xff", rest].concat().into()
        }
        _ => bytes,
    }
}

fn damaged(path: &str, why: impl std::fmt::Display) -> Problem {
    Problem::new(format!("the sound `{path}` is damaged: {why}"), "export or copy it again")
}

pub struct Decoder {
    path: String,
    format: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    /// The frames that its header promises.
    promised: Option<u64>,
    is_cut_short: bool,
    rate: u32,
    channels: usize,
    samples: Vec<f32>,
}

impl Decoder {
    /// Symphonia's MP3 reader, unlike its others, counts the padding that its decoder trims. A loop would play that as a gap.
    fn frames_in(&self, packet: &Packet) -> u64 {
        let is_mp3 = self.codec.codec_params().codec == CODEC_ID_MP3;
        let padding = if is_mp3 { packet.trim_start.get().saturating_add(packet.trim_end.get()) } else { 0 };
        packet.dur.get().saturating_sub(padding)
    }

    fn packet(&mut self) -> Result<Option<Packet>, Problem> {
        loop {
            match contain_panic(|| self.format.next_packet()).map_err(|why| damaged(&self.path, why))? {
                Ok(Some(packet)) if packet.track_id != self.track => {}
                Ok(packet) => return Ok(packet),
                Err(Error::IoError(_)) => {
                    self.is_cut_short = true;
                    return Ok(None);
                }
                Err(Error::ResetRequired) => return Err(damaged(&self.path, "it is several files joined end to end")),
                Err(error) => return Err(damaged(&self.path, error)),
            }
        }
    }

    /// Adds the next few frames, as left and right. Returns false at the end.
    pub fn read(&mut self, frames: &mut Vec<[f32; 2]>) -> Result<bool, Problem> {
        let Some(packet) = self.packet()? else { return Ok(false) };
        let decode = || {
            let decoded = self.codec.decode(&packet)?;
            decoded.copy_to_vec_interleaved(&mut self.samples);
            Ok::<_, Error>(decoded.spec().channels().count().max(1))
        };
        let decoded = contain_panic(decode).map_err(|why| damaged(&self.path, why))?;
        let channels = decoded.map_err(|error| damaged(&self.path, error))?;
        // One sample that is no number would silence everything that it is mixed with.
        let usable = |sample: f32| if sample.is_finite() { sample.clamp(-2.0, 2.0) } else { 0.0 };
        let stereo = |frame: &[f32]| [frame[0], frame[1.min(channels - 1)]].map(usable);
        frames.extend(self.samples.chunks_exact(channels).map(stereo));
        Ok(true)
    }
}
