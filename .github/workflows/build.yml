name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Install what scripts/prepare takes from apt on Linux
        run: brew install gh git-crypt git-lfs gnupg
      - run: scripts/prepare test
      - run: .venv/bin/playwright install chromium
      - run: .venv/bin/autosteer doctor --self-test
      - if: ${{ !cancelled() }}
        run: scripts/test

  build:
    strategy:
      fail-fast: false
      matrix:
        # The Linux file needs a C library at least as new as the one it was built with.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    env:
      CAN_SIGN: ${{ secrets.MACOS_CERTIFICATE != '' && github.ref_type == 'tag' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(python -c 'import autosteer; print(autosteer.__version__)')"
      - name: Load the signing and notarising secrets
        if: runner.os == 'macOS' && env.CAN_SIGN == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          CERTIFICATE_PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
        run: build/macos/load-secrets >> "$GITHUB_ENV"
      - run: scripts/release
      - name: Run the main job on what was built
        run: AUTOSTEER_DIST="$PWD/dist" scripts/test tests/release/test_binary.py
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/autosteer*

  release:
    if: github.ref_type == 'tag'
    needs: [check, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: artifacts
      - name: Gather the files, and write the cask and the checksums
        run: |
          mkdir dist
          # One at a time, since every platform brings a wheel of the same name.
          for file in artifacts/*/*; do cp "$file" dist/; done
          PYTHONPATH=. python3 build/release.py --cask "$GITHUB_REPOSITORY"
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes-file CHANGELOG.md
