# Posts what check.yml found. GitHub takes this file from the default branch.
name: Comment
on:
  # Safe here: nothing from the pull request is run, and its artifact is read as untrusted data.
  workflow_run: # zizmor: ignore[dangerous-triggers]
    workflows: [Check]
    types: [completed]
permissions: {}

jobs:
  comment:
    name: Post the feedback
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      (github.event.workflow_run.conclusion == 'success' ||
      github.event.workflow_run.conclusion == 'failure')
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}
    permissions:
      actions: read # the check's artifact
      contents: read
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          # Only the grader, so that no merged file of a student's can be imported.
          sparse-checkout: /grader/
          sparse-checkout-cone-mode: false
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.12"
      - name: Install
        run: python -m pip install --only-binary msgspec msgspec==0.23.0
      - name: Comment
        run: python -m grader ci comment
        env:
          GITHUB_TOKEN: ${{ github.token }}
