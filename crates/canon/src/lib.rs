//! Canonical text, hashes, typed paths, timestamps and frontmatter for Ziggurat.
