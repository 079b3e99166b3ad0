//! The reasons why an event cannot be the cause.

/// A reason, found in the event, its process's log or its job's history, why the event is not the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objection {
    /// A client logged it about another application than the verdict's.
    OtherApplication,
    /// Its process had been told to stop.
    AfterShutdown,
    /// Its process completed work afterwards.
    Survived,
    /// It came from a thread that does none of the job's work, and that thread lived on.
    SideThread,
    /// Its own message says that the program continues.
    Handled,
    /// It kept recurring while its process kept running.
    Recurs,
    /// The job logs it in the same words when it succeeds.
    UsualNoise,
}
