//! Reads a TFile: one node's aggregated logs, as `AggregatedLogFormat.LogWriter` stores them. Each container
//! is one record, whose key is the container's id and whose value holds its logs.

mod records;

use std::sync::Arc;

use self::records::{RecordError, Records};
use super::codec::{self, Codec};
use super::tfile_magic::{MAGIC, bytes_before_next_file};
use super::window::Window;
use super::{Damage, LogName, LogReader};
use crate::ids::ContainerId;
use crate::message::message;
use crate::source::{Meter, Opened};

pub(super) struct TFile {
    records: Records,
    /// The decoder takes this, so it is `None` once the stream is being decompressed.
    meter: Option<Meter>,
    node: Option<Arc<str>>,
    user: Option<Arc<str>>,
    /// The container whose record is being read.
    container: Option<ContainerId>,
    /// The current log, with its length and how much of it is still to come.
    current: Option<(LogName, u64, u64)>,
    fault: Option<RecordError>,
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
        file.start_decoding();
        file
    }

    /// Detects the codec from the first block. The index names it too, but the index is at the end of the
    /// file, and may never have been written.
    fn start_decoding(&mut self) {
        let codec = Codec::detect(self.records.window.peek(codec::START_BYTES));
        if let Some(meter) = self.meter.take_if(|_| codec != Codec::None) {
            self.records.window.filter(|rest| codec.decode(rest, &meter));
        }
    }

    /// Skips the indexes, and returns whether another TFile follows them.
    fn skip_to_next_file(&mut self) -> bool {
        loop {
            let (count, has_next) = bytes_before_next_file(&mut self.records.window);
            self.records.window.consume(count);
            if has_next {
                self.start_decoding();
            }
            if has_next || count == 0 {
                return has_next;
            }
        }
    }

    /// Opens the next log. In a container's value, each log is its name, its length in decimal digits, and
    /// its bytes.
    fn open_log(&mut self) -> Result<Option<LogName>, RecordError> {
        loop {
            if self.container.is_some()
                && let Some(log_type) = self.records.read_string()?
            {
                let length = self.records.read_string()?.and_then(|text| text.parse().ok());
                let length = length.ok_or(RecordError::Corrupt)?;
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
                if self.skip_to_next_file() { continue } else { return Ok(None) }
            };
            self.container = key.parse().ok();
            let reserved = ["VERSION", "APPLICATION_ACL", "APPLICATION_OWNER"];
            if self.container.is_none() && !reserved.contains(&key.as_str()) {
                return Err(RecordError::Corrupt);
            } else if key == "APPLICATION_OWNER" {
                // A damaged user name is ignored, since the logs may still be intact.
                self.user = self.records.read_string().ok().flatten().map(Arc::from);
            }
        }
    }
}

impl LogReader for TFile {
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
            (None, RecordError::Cut) => Damage::Other(message!(input_tfile_cut_short)),
            (None, RecordError::Corrupt) => Damage::Other(message!(input_tfile_damaged)),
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
