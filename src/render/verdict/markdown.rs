use super::Options;
use crate::Verdict;

pub fn markdown(_verdicts: &[Verdict], _options: &Options) -> String {
    todo!()
}
