"""The checks that `cargo xtask e2e` runs, one a module, and what they share."""
