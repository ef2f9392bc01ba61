# A tag such as v0.1.0 drafts a release, which a maintainer then publishes.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest runners, as a Linux binary needs the glibc that it was built with.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo +stable test --locked --workspace
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # This builds the command too. maturin tags a Linux wheel with the glibc that it needs.
      - name: Build the wheel, and try it in a new environment
        env:
          RUSTUP_TOOLCHAIN: stable
          MATURIN_PEP517_ARGS: --compatibility pypi
        run: |
          python -m pip wheel --no-deps --wheel-dir dist .
          python -m venv "$RUNNER_TEMP/trial"
          source "$RUNNER_TEMP"/trial/*/activate
          python -m pip install --no-index dist/*.whl
          ziggurat --version
          python -c 'import ziggurat._command as command; assert command.find()'
      - name: Pack the binary, its completions, its manual and the licence of each dependency
        env:
          BINARY: target/release/ziggurat${{ matrix.suffix }}
          NAME: ziggurat-${{ github.ref_name }}-${{ matrix.target }}
        run: |
          test "$("$BINARY" --version)" = "ziggurat ${GITHUB_REF_NAME#v}"
          mkdir -p "$NAME/completions" dist
          cp -R "$BINARY" LICENSE README.md config docs "$NAME"
          cargo +stable tree --locked --package ziggurat-cli --edges normal --prefix none \
            --format '{p}: {l}, {r}' --no-dedupe | grep -v '^ziggurat' | sort -u > "$NAME/DEPENDENCIES.txt"
          "$BINARY" man > "$NAME/ziggurat.1"
          for pair in bash:ziggurat.bash zsh:_ziggurat fish:ziggurat.fish \
              elvish:ziggurat.elv powershell:_ziggurat.ps1; do
            "$BINARY" completions "${pair%:*}" > "$NAME/completions/${pair#*:}"
          done
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$NAME.zip" "$NAME"
          else
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/
          if-no-files-found: error

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum ziggurat* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
