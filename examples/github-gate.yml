# Runs a gate on three machines, merges the shards and posts the summary.
#
# Copy this to .github/workflows/ in the repository that holds your suite and context.
# Keep that repository private: the artifacts hold transcripts. It needs the secret
# ANTHROPIC_API_KEY, and the variable MIGRATE_GIT_URL, from which migrate is cloned.
name: Model gate

on:
  workflow_dispatch:
    inputs:
      incumbent: {description: The model in use now, required: true}
      candidate: {description: The model to test, required: true}

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - run: git clone --depth 1 "$MIGRATE_GIT_URL" .
        env:
          MIGRATE_GIT_URL: ${{ vars.MIGRATE_GIT_URL }}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - run: go build ./cmd/migrate
      - uses: actions/upload-artifact@v4
        with: {name: migrate, path: migrate, retention-days: 1}

  shard:
    needs: build
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/download-artifact@v5
        with: {name: migrate, path: "${{ runner.temp }}"}
      - run: |
          sudo install "$RUNNER_TEMP/migrate" /usr/local/bin/
          npm install -g @anthropic-ai/claude-code@2.1.358
      - name: Run this shard
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          INCUMBENT: ${{ inputs.incumbent }}
          CANDIDATE: ${{ inputs.candidate }}
          SHARD: ${{ matrix.shard }}
        # A shard runs its part of every round. To spend less, add --repeats, and expect more holds.
        # A shard alone can only hold or reject, so only "could not run" fails this job.
        run: |
          migrate gate --harness claude --incumbent "$INCUMBENT" --candidate "$CANDIDATE" \
            --fixtures fixtures --context context \
            --shard "$SHARD/3" --out "shard-$SHARD" || [ $? -ne 2 ]
      - name: Pack it, keeping empty folders and modes
        if: ${{ !cancelled() }}
        run: tar -czf shard-${{ matrix.shard }}.tgz shard-${{ matrix.shard }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: {name: "shard-${{ matrix.shard }}", path: "shard-${{ matrix.shard }}.tgz"}

  verdict:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v5
        with: {merge-multiple: true}
      - name: Merge, and post the summary
        run: |
          sudo install migrate /usr/local/bin/
          for archive in shard-*.tgz; do tar -xzf "$archive"; done
          migrate merge shard-*/ --out runs/gate --format markdown >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        run: tar -czf runs.tgz runs
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: {name: runs, path: runs.tgz}
