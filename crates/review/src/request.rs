//! The old path of what is now the crate `ziggurat-request`.
#![allow(deprecated)]

pub use ziggurat_request::{
    Candidate, Checked, CheckedDecision, Examiner, RequestError, Revocation, SigningLine,
    SigningTool, Standing, admitting, check, choose_key, expiring, pending, revoking, standing,
};
