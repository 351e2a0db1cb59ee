//! Everything outside Pulumi: the cloud, the other people who use it, and a bad network.

mod cloud;
mod faults;
mod outsider;

pub use cloud::{Climate, Cloud, Live, Objects, SERVER_LABEL};
pub use faults::{Mishap, Network, Target, Trouble};
pub use outsider::{Meddling, OUTSIDE_LABELS};
