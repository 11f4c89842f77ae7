name: nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        target: [FuzzEngine, FuzzMessage, FuzzTrace]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - id: corpus
        run: echo "path=$(go env GOCACHE)/fuzz" >> "$GITHUB_OUTPUT"
      # A cache never changes, so each run restores the latest and saves its own, even after a failure.
      - uses: actions/cache/restore@v4
        with:
          path: ${{ steps.corpus.outputs.path }}
          key: corpus-${{ matrix.target }}-${{ github.run_id }}
          restore-keys: corpus-${{ matrix.target }}-
      - run: go test ./props -run '^$' -fuzz '^${{ matrix.target }}$' -fuzztime 30m -fuzzminimizetime 100x
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: ${{ steps.corpus.outputs.path }}
          key: corpus-${{ matrix.target }}-${{ github.run_id }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: ${{ matrix.target }}
          path: |
            failing*.jsonl
            props/testdata/fuzz

  search:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: >-
          go run ./cmd/verify fuzz --keep-going --duration 30m --seed ${{ github.run_number }}
          --shard ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: shard-${{ matrix.shard }}
          path: failing*.jsonl

  thorough:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: go test ./props -rapid.checks=100000
      - run: DEALVERIFY_LONG_TESTS=1 go test -timeout 1h ./...
      - run: go test ./checker/learn -run Recovers -dialects 200 -timeout 1h
      - run: go test -C internal/llm/sdkcheck
      - run: GORACE=atexit_sleep_ms=0 go test -race -short ./checker/... ./impl/... ./internal/child ./internal/jobs ./internal/llm ./props ./simulation/...
      - run: go run ./internal/testkit/mutant/bench -group engine,unseen,mechanical
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: thorough
          path: failing*.jsonl
