//! One node's aggregated logs in a TFile, as `AggregatedLogFormat.LogWriter` stores them.

mod records;

use std::sync::Arc;

use self::records::{Fault, Records};
use super::codec::{self, Codec};
use super::window::Window;
use super::{Damage, LogName, Reader};
use crate::ids::ContainerId;
use crate::source::{Meter, Opened};

pub(super) const MAGIC: [u8; 16] = *b"\xd1\x11\xd3\x68\x91\xb5\xd7\xb6\x39\xdf\x41\x40\x92\xba\xe1\x50";

pub(super) struct TFile {
    records: Records,
    /// `None` once the stream is being decoded.
    meter: Option<Meter>,
    node: Option<Arc<str>>,
    user: Option<Arc<str>>,
    /// The container whose record is being read.
    container: Option<ContainerId>,
    /// The current log, with its length and how much of it is still to come.
    current: Option<(LogName, u64, u64)>,
    fault: Option<Fault>,
}

/// How many of the bytes at hand come before the blocks of a further TFile, and whether those follow.
///
/// `hdfs dfs -cat FOLDER/*` and a Hadoop archive put files one after the other, and each ends as it begins.
pub(super) fn before_next(window: &mut Window) -> (usize, bool) {
    let seam = [MAGIC, MAGIC];
    let (seam, bytes) = (seam.as_flattened(), window.at_least(2 * size_of_val(&seam)));
    match memchr::memmem::find(bytes, seam) {
        Some(at) => (at + seam.len(), true),
        None if bytes.len() < 2 * seam.len() => (bytes.len(), false),
        None => (bytes.len() - seam.len(), false),
    }
}

impl TFile {
    pub fn open(Opened { stream, meter, .. }: Opened, node: Option<Arc<str>>) -> Self {
        let mut window = Window::new(stream);
        window.peek(MAGIC.len());
        window.consume(MAGIC.len());
        let records = Records::new(window);
        let mut file = Self {
            records,
            meter: Some(meter),
            node,
            user: None,
            container: None,
            current: None,
            fault: None,
        };
        file.begin();
        file
    }

    /// The index that names the codec is at the end, if it was ever written.
    fn begin(&mut self) {
        let codec = Codec::of(self.records.window.peek(codec::START_BYTES));
        if let Some(meter) = self.meter.take_if(|_| codec != Codec::None) {
            self.records.window.filter(|rest| codec.decode(rest, &meter));
        }
    }

    /// Passes over the indexes, and gives whether another TFile follows them.
    fn begin_next(&mut self) -> bool {
        loop {
            let (count, has_next) = before_next(&mut self.records.window);
            self.records.window.consume(count);
            if has_next {
                self.begin();
            }
            if has_next || count == 0 {
                return has_next;
            }
        }
    }

    /// A container's value repeats: the log's name, its length in decimal, its bytes.
    fn open_log(&mut self) -> Result<Option<LogName>, Fault> {
        loop {
            if self.container.is_some()
                && let Some(log_type) = self.records.read_string()?
            {
                let length = self.records.read_string()?.and_then(|text| text.parse().ok());
                let length = length.ok_or(Fault::Corrupt)?;
                let name = LogName {
                    container: self.container,
                    node: self.node.clone(),
                    log_type: Some(log_type.into()),
                    ..LogName::default()
                };
                self.current = Some((name.clone(), length, length));
                return Ok(Some(name));
            }
            let Some(key) = self.records.next_key()? else {
                if self.begin_next() { continue } else { return Ok(None) }
            };
            self.container = key.parse().ok();
            let reserved = ["VERSION", "APPLICATION_ACL", "APPLICATION_OWNER"];
            if self.container.is_none() && !reserved.contains(&key.as_str()) {
                return Err(Fault::Corrupt);
            } else if key == "APPLICATION_OWNER" {
                // The logs may be whole even if the name is not.
                self.user = self.records.read_string().ok().flatten().map(Arc::from);
            }
        }
    }
}

impl Reader for TFile {
    fn next_log(&mut self, damage: &mut Vec<Damage>) -> Option<LogName> {
        if let Some((name, declared, left @ 1..)) = self.current.take() {
            damage.push(Damage::Short { name, found: declared - left, declared, is_trimmed: false });
        }
        let fault = match self.fault.map_or_else(|| self.open_log(), Err) {
            Ok(None) => {
                damage.extend(self.records.window.take_error().map(Damage::Unreadable));
                return None;
            }
            Ok(name) => return name,
            Err(fault) => fault,
        };
        damage.push(match (self.records.window.take_error(), fault) {
            (Some(error), _) => Damage::Unreadable(error),
            (None, Fault::Cut) => Damage::Other(
                "the TFile is cut short or was never closed, so later logs may be missing".into(),
            ),
            (None, Fault::Corrupt) => {
                Damage::Other("the TFile is damaged, and the logs after the damage were not read".into())
            }
        });
        None
    }

    fn user(&self) -> Option<Arc<str>> {
        self.user.clone()
    }

    fn read(&mut self, out: &mut [u8]) -> usize {
        let (Some((_, _, left @ 1..)), None) = (&mut self.current, self.fault) else { return 0 };
        let wanted = (*left).min(out.len() as u64) as usize;
        let count = self.records.read_value(&mut out[..wanted]).unwrap_or_else(|fault| {
            self.fault = Some(fault);
            0
        });
        *left -= count as u64;
        count
    }
}
