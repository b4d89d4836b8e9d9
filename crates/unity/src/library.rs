//! Finds included files: the project's own, then ours that stand in for Unity's.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use shadeloom_lang::cpp::read_include;
use shadeloom_source::{Diagnostic, Source};

use crate::shaderlab::unsupported;

macro_rules! files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../include/", $name)))),*] };
}

const FILES: [(&str, &str); 16] = files!(
    "AutoLight.cginc" "HLSLSupport.cginc" "Lighting.cginc" "Surface.cginc" "UnityCG.cginc"
    "UnityGlobalIllumination.cginc" "UnityInstancing.cginc" "UnityLightingCommon.cginc" "UnityMetaPass.cginc"
    "UnityPBSLighting.cginc" "UnityShaderVariables.cginc" "UnityShadowLibrary.cginc" "UnityStandardBRDF.cginc"
    "UnityStandardUtils.cginc" "UnityUI.cginc" "UnitySprites.cginc"
);

/// Files of Unity's whose names we keep in another.
const MERGED: [(&str, &str); 3] = [
    ("UnityShaderUtilities.cginc", "UnityShaderVariables.cginc"),
    ("UnityStandardConfig.cginc", "HLSLSupport.cginc"),
    ("UnityImageBasedLighting.cginc", "UnityGlobalIllumination.cginc"),
];

/// How the names of the rest of Unity's files begin.
const UNITY_PREFIXES: [&str; 6] =
    ["Unity", "Tessellation.", "Terrain", "SpeedTree", "AutoLight", "GLSLSupport"];

/// One of our own files, whatever the case of its name.
pub fn built_in(name: &str) -> Option<Arc<Source>> {
    let name =
        MERGED.iter().find(|(merged, _)| merged.eq_ignore_ascii_case(name)).map_or(name, |found| found.1);
    let (name, text) = FILES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(Source::new(format!("<unity>/{name}"), *text))
}

/// The file that `#include "name"` means in `from`.
pub fn resolve(name: &str, from: &Source, extra_folders: &[PathBuf]) -> Result<Arc<Source>, Diagnostic> {
    if let Some(package) = other_pipeline(name) {
        return Err(
            unsupported(format!("{package} shaders are")).with_help("only the built-in pipeline is drawn")
        );
    }
    let own = if from.is_built_in() { None } else { project_file(name, from.path(), extra_folders)? };
    own.or_else(|| built_in(name)).ok_or_else(|| {
        if UNITY_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            unsupported(format!("Unity's `{name}` is"))
        } else {
            let missing =
                Diagnostic::error("missing-include", format!("cannot find the included file `{name}`"));
            missing.suggesting(name, FILES.map(|(known, _)| known))
        }
    })
}

fn project_file(
    name: &str,
    from: &Path,
    extra_folders: &[PathBuf],
) -> Result<Option<Arc<Source>>, Diagnostic> {
    let whole = std::path::absolute(from).unwrap_or_else(|_| from.to_owned());
    let is_from_root = name.starts_with("Assets") || name.starts_with("Packages");
    let roots = whole.ancestors().skip(1).filter(|_| is_from_root);
    read_include(
        name,
        from.parent().into_iter().chain(roots).chain(extra_folders.iter().map(PathBuf::as_path)),
    )
}

fn other_pipeline(include: &str) -> Option<&'static str> {
    let packages = [
        ("render-pipelines.universal", "URP"),
        ("render-pipelines.lightweight", "URP"),
        ("render-pipelines.high-definition", "HDRP"),
        ("render-pipelines.core", "URP and HDRP"),
        ("shadergraph", "Shader Graph"),
    ];
    let package = include.strip_prefix("Packages/com.unity.")?;
    packages.into_iter().find(|(name, _)| package.starts_with(name)).map(|(_, pipeline)| pipeline)
}
