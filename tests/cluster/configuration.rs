//! Tests for finding the configuration.
