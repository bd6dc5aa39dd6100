name: Release
# A tag drafts a release. A run by hand only builds its files.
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
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      matrix:
        include:
          # A static program runs on any Linux, so its wheel carries both kinds of tag.
          - target: x86_64-unknown-linux-musl
            runner: ubuntu-24.04
            flags: --compatibility manylinux2014 musllinux_1_2
          - target: aarch64-unknown-linux-musl
            runner: ubuntu-24.04-arm
            flags: --compatibility manylinux2014 musllinux_1_2
          - target: x86_64-apple-darwin
            runner: macos-15-intel
          - target: aarch64-apple-darwin
            runner: macos-15
          - target: x86_64-pc-windows-msvc
            runner: windows-2025
            rustflags: -C target-feature=+crt-static
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
        with:
          targets: ${{ matrix.target }}
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools && echo "TARGET_CC=musl-gcc" >>"$GITHUB_ENV"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          container: "off"
          args: --profile dist --locked --out dist ${{ matrix.flags }}
      - name: Try the program
        run: |
          "target/$TARGET/dist/plancheck" examples --strict
      - run: bash scripts/release/pack.sh "$TARGET" "target/$TARGET/dist" dist
      - uses: actions/upload-artifact@v6
        with:
          name: part-${{ matrix.target }}
          path: dist

  release:
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          pattern: part-*
          merge-multiple: true
          path: dist
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - run: bash scripts/release/seal.sh dist
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: dist
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # shellcheck source=/dev/null
          source scripts/release/common.sh
          if [ "$GITHUB_REF_NAME" != "$(release_tag)" ]; then
            echo "::error::The version in Cargo.toml needs the tag $(release_tag)."
            exit 1
          fi
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
