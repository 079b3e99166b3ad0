//! Tests for certificates and truststores.
