use crate::Verdict;

impl Verdict {
    pub fn anonymize(&mut self) {
        todo!()
    }
}
