//! Choosing vector instructions at run time.

use std::fmt;

/// A set of vector instructions that this processor has. Holding one is the proof that a kernel
/// compiled for it may be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorPath(Instructions);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Instructions {
    /// `avx512f,avx512bw,avx512cd,avx512dq,avx512vl` and all of `Avx2`: Skylake-X, Zen 4 and later.
    #[cfg(target_arch = "x86_64")]
    Avx512,
    /// `avx2,bmi1,bmi2,lzcnt,popcnt`.
    #[cfg(target_arch = "x86_64")]
    Avx2,
    Portable,
}

/// `NIMGRID_VECTOR` names a path that this processor does not have.
#[derive(Debug, thiserror::Error)]
#[error("NIMGRID_VECTOR is '{wanted}', but this processor has only {available}")]
pub struct VectorError {
    wanted: String,
    available: String,
}

impl VectorPath {
    /// Every path that this processor has, fastest first.
    pub fn available() -> Vec<Self> {
        let mut paths = vec![Self(Instructions::Portable)];
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
            }
            if has!("avx2", "bmi1", "bmi2", "lzcnt", "popcnt") {
                paths.push(Self(Instructions::Avx2));
                if has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl") {
                    paths.push(Self(Instructions::Avx512));
                }
            }
        }
        paths.reverse();
        paths
    }

    /// The fastest path, unless `NIMGRID_VECTOR` is set to `avx512`, `avx2` or `portable`.
    pub fn chosen() -> Result<Self, VectorError> {
        let wanted = std::env::var("NIMGRID_VECTOR").unwrap_or_default().to_lowercase();
        let paths = Self::available();
        let found = paths.iter().find(|path| wanted.is_empty() || path.to_string() == wanted);
        found.copied().ok_or_else(|| {
            let names: Vec<String> = paths.iter().map(Self::to_string).collect();
            VectorError { wanted, available: names.join(", ") }
        })
    }

    pub(crate) fn instructions(self) -> Instructions {
        self.0
    }
}

impl fmt::Display for VectorPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => "avx512",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => "avx2",
            Instructions::Portable => "portable",
        })
    }
}
