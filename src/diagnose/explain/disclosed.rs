//! The secrets that an application's events disclose, so that a verdict can mask their echoes too.

use crate::diagnose::collect::{Application, Classification};
use crate::privacy::secrets::Known;

pub(super) fn secrets(application: &Application) -> Known {
    let mut known = Known::default();
    for event in application.events() {
        let is_telling = !matches!(event.classification, Classification::Nothing);
        event.group.first.collect_secrets(&mut known, is_telling);
        if !std::ptr::eq(event.occurrence, &event.group.first) {
            event.occurrence.collect_secrets(&mut known, is_telling);
        }
    }
    known
}
