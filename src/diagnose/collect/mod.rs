//! The first step of a diagnosis. It sorts the parsed logs into applications and processes, and works out for
//! each event what it says and what speaks against it as the cause. Nothing is decided here.
//!
//! An [`Application`] has one [`Process`] for each container and for each other input. A process has a
//! [`ProcessEvent`] for each distinct event in its logs. Each event has the [`PatternMatch`]es in it, and a
//! [`Classification`] that names its most informative part.

mod application;
mod assessment;
mod classification;
mod clocks;
mod engine;
pub mod fault;
pub mod fingerprint;
pub mod frame;
mod grouping;
mod moment;
mod noise;
mod objection;
mod pattern_match;
mod process;
mod process_event;
mod status;
mod submissions;
pub mod wording;

pub use self::application::Application;
pub use self::classification::Classification;
pub use self::fault::{ClassifiedEvent, Fault};
pub use self::grouping::applications;
pub use self::objection::Objection;
pub use self::pattern_match::PatternMatch;
pub use self::process::Process;
pub use self::process_event::ProcessEvent;
pub use self::status::StatusReport;
