use super::Options;
use crate::Verdict;

pub fn html(_verdicts: &[Verdict], _options: &Options) -> String {
    todo!()
}
