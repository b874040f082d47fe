"""Random programs, checked against `gmp`. docs/testing.md describes them."""
