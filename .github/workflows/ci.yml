name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: bash .ci/run
  laptops:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, tests: tests }
          - { os: macos-latest, tests: tests }
          # These two have no torch.
          - { os: windows-11-arm, tests: tests/audit tests/lab tests/search }
          - { os: macos-15-intel, tests: tests/audit tests/lab tests/search }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - run: pip install -r requirements.txt pytest pytest-xdist optuna pandas
      - run: lecture08 handout --quick --lang zh  # runs every lesson that this system can
      - run: pytest -n 2 ${{ matrix.tests }}  # a test that needs Linux skips, and says why
