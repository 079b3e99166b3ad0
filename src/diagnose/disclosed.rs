//! The secrets that an application's events disclose, so that a verdict can mask their echoes too.

use super::application::Application;
use crate::privacy::secrets::Known;

pub(super) fn by(application: &Application) -> Known {
    let mut known = Known::default();
    for sighting in application.sightings() {
        sighting.seen.first.disclose(&mut known);
        if !std::ptr::eq(sighting.event, &sighting.seen.first) {
            sighting.event.disclose(&mut known);
        }
    }
    known
}
