name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: macos-latest, name: macos-arm64 }
          - { os: windows-latest, name: windows-x86_64 }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.100 && cargo build --release --locked -p shadeloom
      - name: Draw an example
        run: target/release/shadeloom render examples/waves/torus.tscn --device cpu -o smoke.png
      - name: Pack
        env:
          NAME: shadeloom-${{ matrix.name }}
        run: |
          mkdir -p "$NAME/completions"
          cp -r README.md CHANGELOG.md LICENSE-* docs examples "$NAME"
          find target/release -maxdepth 1 \( -name shadeloom -o -name shadeloom.exe \) -exec cp {} "$NAME" \;
          target/release/shadeloom man -o "$NAME/man"
          for shell in bash zsh fish powershell; do
            target/release/shadeloom completions "$shell" > "$NAME/completions/shadeloom.$shell"
          done
          tar czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: "*.tar.gz"
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *.tar.gz SHA256SUMS
