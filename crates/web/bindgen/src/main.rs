//! `sinew-bindgen MODULE.wasm NAME FOLDER` writes `NAME.js`, `NAME.d.ts` and `NAME_bg.wasm`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [module, name, folder] =
        std::env::args().skip(1).collect::<Vec<_>>().try_into().map_err(|_| "give a module, a name and a folder")?;
    let mut glue = wasm_bindgen_cli_support::Bindgen::new();
    glue.input_path(module).out_name(&name).web(true)?.typescript(true).omit_default_module_path(true);
    Ok(glue.remove_name_section(true).remove_producers_section(true).generate(folder)?)
}
