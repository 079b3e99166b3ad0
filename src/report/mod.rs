//! `report`: what the verdicts of a scan add up to.
