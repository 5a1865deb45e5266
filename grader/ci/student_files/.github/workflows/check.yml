# Runs your code on the public cases. It can write nothing: comment.yml posts the result.
name: Check
on:
  pull_request:
  push:
    branches: [main, master]
permissions: {}
concurrency:
  group: check-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: Public cases
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          # Not the merge with the base branch, whose line numbers may differ from yours.
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.12"
          cache: pip
      - name: Check
        run: python check.py ci check
        timeout-minutes: 20
      - name: Keep the scores
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: scores
          path: build/check/scores.json
          retention-days: 7
          overwrite: true
      - name: Keep the page with the plots
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          path: build/check/feedback.html
          archive: false
          retention-days: 14
