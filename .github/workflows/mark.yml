# For a private copy of this repository that only staff can read. See docs/ci.md.
name: Mark
on:
  workflow_dispatch:
    inputs:
      assignment:
        description: An assignment, a chapter or an exercise
        required: true
      pulls:
        description: Pull requests, as addresses or owner/name#7, with spaces between
        required: true
permissions: {}

jobs:
  mark:
    name: Hidden cases
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - name: Refuse a public repository
        if: ${{ !github.event.repository.private }}
        run: |
          echo "::error::This repository is public, so anyone could read the marks."
          exit 1
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.12"
      - name: Install
        run: python -m pip install --editable .
      - name: Fetch
        run: python -m grader ci fetch --out build/class -- "$PULLS"
        env:
          PULLS: ${{ inputs.pulls }}
          GITHUB_TOKEN: ${{ secrets.STUDENT_REPOSITORIES_TOKEN }}
      # One student's missing repository or broken case does not hold up the others.
      - name: Grade, without the token
        if: ${{ !cancelled() && hashFiles('build/class/pulls.json') != '' }}
        # The log names files that students named, so it goes where no line is a command.
        run: python -m grader batch build/class/submissions --out build/class/marks --only="$ASSIGNMENT" > build/class/batch.log
        env:
          ASSIGNMENT: ${{ inputs.assignment }}
          GRADER_SEED: ${{ secrets.GRADER_SEED }}
      - name: Keep the gradebook and the pages
        if: ${{ !cancelled() && hashFiles('build/class/pulls.json') != '' }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: marks
          path: build/class
          overwrite: true
      - name: Post
        if: ${{ !cancelled() && hashFiles('build/class/marks/gradebook.csv') != '' }}
        run: python -m grader ci post build/class
        env:
          GITHUB_TOKEN: ${{ secrets.STUDENT_REPOSITORIES_TOKEN }}
