name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # tests/test_released.py takes the released scripts from the history
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: bash .ci/run
  laptops:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, windows-11-arm, macos-15-intel]  # the last two: no torch
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - run: pip install -r requirements.txt pytest
      - run: lecture08 handout --quick --lang zh  # runs every lesson that this system can
      - run: pytest tests/search/test_stats.py tests/search/test_winner.py tests/files/test_review_labels.py
