# A tag such as v0.1.0 builds wheels and binaries, tries each, and drafts a release that holds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x86_64, runner: ubuntu-22.04 }
          - { name: linux-aarch64, runner: ubuntu-22.04-arm }
          - { name: macos-x86_64, runner: macos-15-intel }
          - { name: macos-aarch64, runner: macos-latest }
          - { name: windows-x86_64, runner: windows-latest, ending: .exe }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Build the binary
        run: |
          rustup toolchain install stable --profile minimal
          cargo +stable install --locked --path crates/glassgraph --root built
          built/bin/glassgraph demo --quiet
          mkdir dist
          tar -czf dist/glassgraph-${{ matrix.name }}.tar.gz LICENSE -C built/bin glassgraph${{ matrix.ending }}
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: stable
          manylinux: "2_28"
          args: --release --out wheels --target-dir target-wheel
      - name: Build the source archive
        if: matrix.name == 'linux-x86_64'
        run: pipx run maturin sdist --out dist
      - name: Try the wheel
        run: |
          pip install wheels/*.whl
          python examples/cluster_molecules.py
          cp wheels/*.whl dist
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.name }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
