//! Writes a dump: a file in the format that `yarn logs` prints.

use std::fs::File;
use std::io::{BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

use crate::Result;

pub const APPLICATION: &str = "1700000000000_0007";
pub const NODES: u64 = 8;

pub struct Dump(BufWriter<File>);

impl Dump {
    /// Creates a dump that is written in pieces of 64 KiB, as Hadoop writes it. The size of the pieces
    /// decides how the page cache holds the file, and so how fast `rg` can map it.
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self(BufWriter::with_capacity(64 << 10, File::create(path)?)))
    }

    pub fn write_log(&mut self, container: &str, node: &str, name: &str, bytes: &[u8]) -> Result<()> {
        self.write_header(container, node, name, &bytes.len().to_string())?;
        bytes.chunks(32 << 10).try_for_each(|part| self.0.write_all(part))?;
        self.write_footer(name)
    }

    /// Writes a log of container `number` that may be too long to hold in memory. Its length is filled into
    /// the header afterwards.
    pub fn write_streamed_log(
        &mut self,
        number: u64,
        name: &str,
        parts: impl Iterator<Item = String>,
    ) -> Result<()> {
        self.write_header(&container(number), &node(number), name, &format!("{:012}", 0))?;
        let mut length = 0;
        for part in parts {
            self.0.write_all(part.as_bytes())?;
            length += part.len();
        }
        self.0.seek(SeekFrom::Current(-((length + "000000000000\nLogContents:\n".len()) as i64)))?;
        write!(self.0, "{length:012}")?;
        self.0.seek(SeekFrom::End(0))?;
        self.write_footer(name)
    }

    fn write_header(&mut self, container: &str, node: &str, name: &str, length: &str) -> Result<()> {
        let banner = format!("Container: {container} on {node}");
        Ok(write!(
            self.0,
            "{banner}\nLogAggregationType: AGGREGATED\n{}\nLogType:{name}\n\
             LogLastModifiedTime:Wed Dec 31 03:00:05 +0000 2025\nLogLength:{length}\nLogContents:\n",
            "=".repeat(banner.len())
        )?)
    }

    fn write_footer(&mut self, name: &str) -> Result<()> {
        Ok(write!(self.0, "\nEnd of LogType:{name}\n{}\n\n", "*".repeat(name.len() + 65))?)
    }

    /// Waits until the file is on the disk, so that writing it doesn't slow down the measurement.
    pub fn finish(self) -> Result<()> {
        Ok(self.0.into_inner()?.sync_all()?)
    }
}

pub fn container(number: u64) -> String {
    format!("container_{APPLICATION}_01_{number:06}")
}

pub fn node(container: u64) -> String {
    format!("worker{}.example.com_8041", container % NODES)
}
