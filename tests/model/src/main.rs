//! The model-based test.

fn main() {}
