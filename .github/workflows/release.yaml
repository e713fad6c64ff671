name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  names:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    outputs:
      version: ${{ steps.names.outputs.version }}
      registry: ${{ steps.names.outputs.registry }}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - name: Check that the tag is the version of the chart and the crates
        id: names
        run: |
          version=${GITHUB_REF_NAME#v}
          grep -Fx "version: $version" charts/sonde/Chart.yaml
          grep -Fx "appVersion: $version" charts/sonde/Chart.yaml
          grep -Fx "version = \"$version\"" Cargo.toml
          # An image's name must be in lower case.
          printf '%s\n' "version=$version" "registry=ghcr.io/${GITHUB_REPOSITORY,,}" >>"$GITHUB_OUTPUT"

  archive:
    needs: names
    strategy:
      matrix:
        # On Linux it is built as in the Dockerfiles, since the runner's C library is newer than many users'.
        include:
          - {runner: ubuntu-24.04, container: "rust:1.95-bookworm"}
          - {runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm"}
          - {runner: macos-15, container: ""}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - run: cargo fetch --locked
      - run: hack/release archive
      - name: Turn the example into a report
        run: |
          tar -xzf dist/*.tar.gz -C "$RUNNER_TEMP" --strip-components 1
          "$RUNNER_TEMP/sonde" run examples/orders.csv
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: dist/*.tar.gz
          if-no-files-found: error

  image:
    needs: names
    strategy:
      matrix:
        image: [sonde, sonde-sandbox]
        architecture: [amd64, arm64]
        include:
          - {image: sonde, folder: operator}
          - {image: sonde-sandbox, folder: sandbox}
          - {architecture: amd64, runner: ubuntu-24.04}
          - {architecture: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    env:
      IMAGE: ${{ needs.names.outputs.registry }}/${{ matrix.image }}:${{ needs.names.outputs.version }}-${{ matrix.architecture }}
      FOLDER: ${{ matrix.folder }}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - name: Build
        run: |
          docker build -f "$FOLDER/Dockerfile" -t "$IMAGE" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
      - name: Push
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker push "$IMAGE"

  publish:
    needs: [names, archive, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      VERSION: ${{ needs.names.outputs.version }}
      SONDE_REGISTRY: ${{ needs.names.outputs.registry }}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/download-artifact@v7
        with: {path: dist, merge-multiple: true}
      - run: hack/release chart
      - name: Give each image one tag for both architectures, and publish the files
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          for image in "$SONDE_REGISTRY"/{sonde,sonde-sandbox}:"$VERSION"; do
            docker buildx imagetools create --tag "$image" "$image"-{amd64,arm64}
          done
          flags=(--verify-tag --generate-notes)
          [[ $VERSION != *-* ]] || flags+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" dist/* "${flags[@]}"
