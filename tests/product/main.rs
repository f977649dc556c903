//! The product, tested through its command line.
