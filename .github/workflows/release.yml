# A tag such as v0.2.0 makes a draft release, with an archive for each system.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    # An older system than the runner's, so that the program needs no newer glibc than it must.
    container: ${{ startsWith(matrix.os, 'ubuntu') && 'rust:1-bookworm' || '' }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: cargo build --locked --release
      - run: .ci/archive target/release dist
      - run: crates/godot/build godot && tar -czf "dist/sinew-godot-$(rustc --print host-tuple).tar.gz" -C godot addons
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/*

  publish:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- sinew-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes --repo "$GITHUB_REPOSITORY" sinew-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
