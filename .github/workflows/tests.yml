name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with: {persist-credentials: false}
      - uses: actions/setup-go@44694675825211faa026b3c33043df3e48a5fa00 # v6.0.0
        with: {go-version-file: go.mod}
      - if: runner.os == 'Linux'
        run: bash .ci/prepare-ubuntu
      - run: go test -timeout 30m ./...

  # The pinned CLIs run against migrate's own scripted model. The job has no secret, so nothing can be spent.
  doctor:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, ubuntu-24.04]
        pins: [agents, oldest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with: {persist-credentials: false}
      - uses: actions/setup-go@44694675825211faa026b3c33043df3e48a5fa00 # v6.0.0
        with: {go-version-file: go.mod}
      - uses: actions/setup-node@a0853c24544627f65ddf259abe73b1d18a591444 # v5.0.0
        with: {node-version: 24}
      - if: runner.os == 'Linux'
        run: bash .ci/prepare-ubuntu
      - run: npm ci --no-audit --no-fund
        working-directory: .ci/${{ matrix.pins }}
      - run: go build ./cmd/migrate
      - name: Prove a trial under zsh
        env:
          PINS: ${{ matrix.pins }}
        run: |
          export PATH="$PWD/.ci/$PINS/node_modules/.bin:$PATH" SHELL=/bin/zsh
          ./migrate doctor --sandbox harness | tee doctor.txt
          # It exits 0 whatever it finds.
          grep -Eq '^claude +A gate can run' doctor.txt
          grep -Eq '^codex +A gate can run' doctor.txt

  # These need a network namespace, which macOS does not have.
  real-clis:
    strategy:
      fail-fast: false
      matrix:
        setup: [linux, mac, zsh, oldest]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with: {persist-credentials: false}
      - uses: actions/setup-go@44694675825211faa026b3c33043df3e48a5fa00 # v6.0.0
        with: {go-version-file: go.mod}
      - uses: actions/setup-node@a0853c24544627f65ddf259abe73b1d18a591444 # v5.0.0
        with: {node-version: 24}
      - run: bash .ci/prepare-ubuntu
      - run: bash .ci/realcli
        env:
          SETUP: ${{ matrix.setup }}
