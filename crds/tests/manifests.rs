//! Keeps the checked-in YAML equal to the Rust types. `SONDE_REGENERATE=1` rewrites it.

use std::path::Path;

use kube::CustomResourceExt;
use serde_json::json;
use sonde_crds::{AnalysisRun, Dataset, ResearchQuestion};

#[test]
fn the_checked_in_definitions_match_the_types() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for definition in [Dataset::crd(), ResearchQuestion::crd(), AnalysisRun::crd()] {
        let mut json = serde_json::to_value(&definition).unwrap();
        let status = &mut json["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"];
        status["default"] = json!({"observedGeneration": -1});
        let yaml = format!("# Generated from the types in crds/src.\n{}", serde_saphyr::to_string(&json).unwrap());
        // Helm reads only files inside the chart, so it has a copy.
        for folder in [".", "../charts/sonde/definitions"] {
            let path = root.join(folder).join(format!("{}.yaml", definition.spec.names.plural));
            if std::env::var_os("SONDE_REGENERATE").is_some() {
                std::fs::write(&path, &yaml).unwrap();
            }
            let checked_in = std::fs::read_to_string(&path).unwrap_or_default();
            assert!(checked_in == yaml, "{} is stale; run this test with SONDE_REGENERATE=1", path.display());
        }
    }
}
